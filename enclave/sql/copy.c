#include "sql/copy.h"

#include "policy/compiler.h"

enum {
    PAGES_A_STEP = 256
};

/* Leaves the statement on its first row, if it has one. Finalize it whatever the result. */
static ss_status start(struct connection *connection, const char *format, const char *name,
                       sqlite3_stmt **statement, struct ss_error *error)
{
    char *sql = sqlite3_mprintf(format, name);
    int code = sql ? sqlite3_prepare_v2(connection->db, sql, -1, statement, NULL) : SQLITE_NOMEM;

    sqlite3_free(sql);
    if (!code)
        code = sqlite3_step(*statement);
    if ((code == SQLITE_ROW || code == SQLITE_DONE) && !vme_violation(connection->vfs.database->vme))
        return SS_OK;
    connection_explain(connection, code, error);
    error->offset = -1; /* the text is not the client's */
    return error->status;
}

static ss_status copy_pages(struct connection *to, const char *to_schema, struct connection *from,
                            const char *from_schema, struct ss_error *error)
{
    sqlite3_backup *backup = sqlite3_backup_init(to->db, to_schema, from->db, from_schema);
    int code = backup ? SQLITE_OK : sqlite3_errcode(to->db);

    while (code == SQLITE_OK && backup && !connection_cancelled(to))
        code = sqlite3_backup_step(backup, PAGES_A_STEP);
    sqlite3_backup_finish(backup); /* rolls back a copy that is not done */
    if (code == SQLITE_DONE)
        return SS_OK;
    if (code == SQLITE_OK)
        return ss_fail(error, SS_CANCELLED, "interrupted");
    return connection_explain(from->vfs.failure.status ? from : to, code, error);
}

/* SQLite would take a new snapshot for each step, but for a statement that is still reading. */
ss_status copy_schema(struct connection *to, const char *to_schema, struct connection *from,
                      const char *from_schema, struct ss_error *error)
{
    sqlite3_stmt *reader = NULL;

    connection_begin_call(to);
    connection_begin_call(from);

    ss_status status = start(from, "SELECT count(*) FROM \"%w\".sqlite_schema", from_schema, &reader, error);
    if (!status && has_encrypted_columns(from->db, from_schema) && !policy_encrypts(&to->policy))
        status = ss_fail(error, SS_INVALID,
                         "this database is only authenticated, so it cannot take one with columns of an enc_ "
                         "type: encrypt it first, with PRAGMA vme_mode = 'CFI'");
    if (!status)
        status = copy_pages(to, to_schema, from, from_schema, error);
    sqlite3_finalize(reader);
    return status;
}

/* Runs a statement that opens one database file, which is to be `file`. */
static ss_status run_on(struct connection *connection, struct vme_file *file, const char *format,
                        const char *name, struct ss_error *error)
{
    sqlite3_stmt *statement = NULL;

    connection_begin_call(connection);
    connection->may_attach_file = true;
    connection->vfs.lent = file;

    ss_status status = start(connection, format, name, &statement, error);
    sqlite3_finalize(statement);
    connection->vfs.lent = NULL;
    connection->may_attach_file = false;
    return status;
}

/* A plain VACUUM may give rows new rowids; VACUUM INTO never does. */
ss_status attach_rebuilt(struct connection *connection, const char *schema, const char *name,
                         struct ss_error *error)
{
    struct vme *vme = connection->vfs.database->vme;
    struct vme_file *file = NULL;
    ss_status status = run_on(connection, NULL, "SELECT 1 FROM main.sqlite_schema", "", error);

    if (status)
        return status;
    if (is_kept_from_data(connection->db))
        return ss_fail(error, SS_REFUSED, COPY_TAKES_ALL);
    if ((status = vme_file_create(vme, "a copy of the database", &file)))
        return vme_explain(vme, status, error);
    if (!(status = run_on(connection, file, "VACUUM \"%w\" INTO '(copy)'", schema, error)))
        status = run_on(connection, file, "ATTACH '(copy)' AS %Q", name, error);
    if (rebuilt_file(connection, name) != file) /* else its handle owns it, even after a failure */
        vme_file_destroy(file);
    return status;
}

struct vme_file *rebuilt_file(const struct connection *connection, const char *name)
{
    sqlite3_file *handle = NULL;

    if (sqlite3_file_control(connection->db, name, SQLITE_FCNTL_FILE_POINTER, (void *)&handle) ||
        !handle->pMethods)
        return NULL;
    return ((struct vfs_file *)handle)->was_lent ? ((struct vfs_file *)handle)->view.file : NULL;
}
