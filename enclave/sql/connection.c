#include "sql/connection.h"

#include <string.h>

#include "platform/backend.h"
#include "platform/heap.h"
#include "policy/compiler.h"
#include "sql/functions.h"
#include "sql/kv_table.h"
#include "sql/listing.h"
#include "sql/runtime.h"

enum {
    STEPS_BETWEEN_POLLS = 1000,
    PATTERN_BYTES_MAX = 5000 /* LIKE and GLOB recurse on each wildcard */
};

static const char CLIENT_DATA[] = "connection";

/* A temporary database, which VACUUM attaches too, is paged like the main one. SQLite would keep ':memory:'
 * in its heap, so a name that it does not show here, which might be that one, is refused as well. */
static int authorize_attach(struct connection *connection, const char *file)
{
    if (file && !*file)
        return SQLITE_OK;
    connection->attaches_memory = file && strcmp(file, ":memory:") == 0;
    connection->attaches_file = file && !connection->attaches_memory && connection->may_attach_file;
    if (connection->attaches_file)
        return SQLITE_OK;
    ss_fail(&connection->denial, SS_SQL, "%s",
            connection->vfs.sharing.writing ? "a server's session can name no file: use `sqlshield import`, "
                                              "`export` or `backup` with the server's URL"
            : connection->may_attach_file
                ? "ATTACH takes the file's name as a plain string, not as an expression or a parameter"
                : "VACUUM INTO would write a file with no key or anchor: use `sqlshield backup`");
    return SQLITE_DENY;
}

/* SQLite keeps these out of triggers and views, but FTS4 calls its `uncompress` from a statement of its own.
 */
static int authorize_function(struct connection *connection, const char *name)
{
    if (!connection->vfs.sharing.writing || !statement_depth ||
        (sqlite3_stricmp(name, "sha3_query") != 0 && sqlite3_strlike("sqlshield%", name, 0) != 0))
        return SQLITE_OK;
    ss_fail(&connection->denial, SS_SQL, "on a server, %s can only be called directly", name);
    return SQLITE_DENY;
}

static int authorize(void *context, int action, const char *first, const char *second, const char *schema,
                     const char *trigger)
{
    struct connection *connection = context;
    int verdict = policy_authorize(connection->db, action, first, second, schema);

    (void)trigger;
    if (verdict)
        return verdict;
    if (action == SQLITE_PRAGMA)
        return pragma_authorize(connection, schema, first, second);
    if (action == SQLITE_ATTACH)
        return authorize_attach(connection, first);
    if (action == SQLITE_FUNCTION)
        return authorize_function(connection, second);
    return SQLITE_OK;
}

struct connection *connection_of(sqlite3 *db)
{
    return sqlite3_get_clientdata(db, CLIENT_DATA);
}

bool connection_is_served(sqlite3 *db)
{
    const struct connection *connection = connection_of(db);

    return connection && connection->vfs.sharing.writing;
}

bool connection_cancelled(const struct connection *connection)
{
    return is_cancelled(connection->vfs.cancel);
}

static int on_progress(void *context)
{
    struct connection *connection = context;

    connection->progress++;
    return connection_cancelled(connection);
}

static int on_busy(void *context, int tries)
{
    (void)tries;
    ((struct connection *)context)->would_wait = true;
    return 0;
}

ss_status connection_open(struct connection *connection, struct database *database, struct cancel *cancel,
                          struct ss_error *error)
{
    return connection_open_shared(connection, database, cancel, (struct sharing){ 0 }, error);
}

ss_status connection_open_shared(struct connection *connection, struct database *database,
                                 struct cancel *cancel, struct sharing sharing, struct ss_error *error)
{
    const struct store *store = vme_store(database->file);

    *connection = (struct connection){ .patience = store ? TURN_MICROSECONDS / 1000 : 0 };
    connection->policy = (struct policy){ .session.holds_key = !sharing.writing,
                                          .database = database,
                                          .denial = &connection->denial };
    connection->policy.session.role = sharing.writing ? ROLE_MEMBER : ROLE_OWNER;
    vfs_register(&connection->vfs, database, sharing);
    connection_begin_call(connection);

    int code = sqlite3_open_v2(store ? store_facts(store).path : VFS_DATABASE_NAME, &connection->db,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, connection->vfs.name);
    if (code || (code = sqlite3_db_config(connection->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL)) ||
        (code = sqlite3_set_clientdata(connection->db, CLIENT_DATA, connection, NULL)) ||
        (code =
             sqlite3_set_authorizer(connection->db, connection->policy.authorizer = authorize, connection)) ||
        (code = register_policy(connection->db, &connection->policy)) ||
        (code = register_functions(connection->db)) || (code = register_kv_table(connection)) ||
        (code = register_public_listing(connection->db, &stats_listing, database)) ||
        (code = register_listing(connection->db, &pages_listing,
                                 !sharing.writing || sharing.is_owner ? database : NULL)) ||
        (code = (sharing.writing ? register_listing : register_public_listing)(
             connection->db, &violations_listing, &connection->vfs)) ||
        (code = sharing.writing ? sqlite3_busy_handler(connection->db, on_busy, connection)
                                : sqlite3_busy_timeout(connection->db, (int)connection->patience))) {
        ss_status status = connection_explain(connection, code, error);

        connection_close(connection);
        return status;
    }
    connection->vfs.db = connection->db;
    connection->vfs.cancel = cancel;
    sqlite3_limit(connection->db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, PATTERN_BYTES_MAX);
    sqlite3_progress_handler(connection->db, STEPS_BETWEEN_POLLS, on_progress, connection);
    return SS_OK;
}

void connection_close(struct connection *connection)
{
    connection->vfs.cancel = NULL;
    sqlite3_close(connection->db);
    rules_free(&connection->policy.rules);
    kv_tools_free(&connection->kv_tools);
    if (connection->vfs.database)
        sqlite3_vfs_unregister(&connection->vfs.base);
    *connection = (struct connection){ 0 };
}

void connection_begin_call(struct connection *connection)
{
    connection->vfs.failure.status = SS_OK;
    connection->policy.blames_session = false;
    connection->may_attach_file = connection->would_wait = connection->vfs.will_write = false;
    sql_limit_stack();
}

ss_status explain_no_heap(struct ss_error *error)
{
    uint64_t limit = heap_usage().limit_bytes;

    if (sql_exceeded_allowance())
        ss_fail(error, SS_NOMEM,
                "the session needs more than the server's limit of %s of memory: work on smaller values, "
                "close statements, or raise --session-memory",
                format_size(sql_exceeded_allowance()).text);
    else
        ss_fail(error, SS_NOMEM,
                "out of trusted memory: the enclave's heap is limited to %s, so work on smaller values or %s",
                format_size(limit).text,
                limit == enclave_facts().heap_bytes ? "make the warm store, which shares it, smaller"
                                                    : "raise --heap-size");
    error->sqlite_code = SQLITE_NOMEM;
    return SS_NOMEM;
}

ss_status connection_explain(struct connection *connection, int code, struct ss_error *error)
{
    struct vfs *vfs = &connection->vfs;
    int primary = code & 0xff;

    if (vme_violation(vfs->database->vme))
        return vme_explain(vfs->database->vme, SS_VIOLATION, error);
    if (primary == SQLITE_BUSY && connection_cancelled(connection))
        return ss_fail(error, SS_CANCELLED, "interrupted");
    if (vfs->failure.status &&
        (vfs->failure.status == SS_BUSY
             ? primary == SQLITE_BUSY
             : primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN ||
                   (primary == SQLITE_CORRUPT && vfs->failure.status == SS_VIOLATION))) {
        *error = vfs->failure;
        error->sqlite_code = primary == SQLITE_IOERR ? 0 : primary;
        return error->status;
    }
    if (sql_stack_exhausted())
        return ss_fail(error, SS_NOMEM,
                       "the statement nests too deeply for the enclave's stack: split it up");
    if (primary == SQLITE_NOMEM)
        return explain_no_heap(error);

    ss_status status = primary == SQLITE_INTERRUPT ? SS_CANCELLED : primary == SQLITE_BUSY ? SS_BUSY : SS_SQL;
    ss_fail(error, status, "%s%s",
            primary == SQLITE_AUTH ? connection->denial.message : sqlite3_errmsg(connection->db),
            primary == SQLITE_READONLY && vfs->attached_count
                ? "; an attached file is only read, so open it by itself to change it"
            : primary == SQLITE_READONLY && vfs->sharing.only_reads ? "; this session may only read"
                                                                    : "");
    error->sqlite_code = sqlite3_extended_errcode(connection->db);
    error->offset = sqlite3_error_offset(connection->db);
    return status;
}
