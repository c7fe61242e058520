#include "sql/query.h"

#include <stdio.h>
#include <string.h>

#include "policy/compiler.h"

/* Replaces the statement; takes over `sql`, which is NULL if it could not be made. */
static int recompile(struct query *query, char *sql)
{
    sqlite3_finalize(query->statement);
    query->statement = NULL;

    int code =
        sql ? compile(query->connection->db, BY_CLIENT, sql, -1, &query->statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

/* SQLite would keep an attached ':memory:' in its heap; it pages an attached '', which acts the same.
 * The authorizer judges the new text afresh, so a miss here is only a refusal. */
static int attach_paged_instead(struct query *query, const char *sql, size_t used)
{
    static const char memory[] = ":memory:";
    const char *name = strstr(sql, memory), *end = sql + used;

    if (!name || name + strlen(memory) > end)
        return SQLITE_AUTH;

    const char *rest = name + strlen(memory);
    return recompile(query, sqlite3_mprintf("%.*s%.*s", (int)(name - sql), sql, (int)(end - rest), rest));
}

/* The scan is past the words that say which it is. A change acts only when it is executed. */
static ss_status prepare_command(struct query *query, struct scan *scan, size_t *used, struct ss_error *error)
{
    struct rule_change check = { *scan, NULL, NULL };
    ss_status status =
        query->changer ? query->changer(&check, error)
                       : call_prepare(&query->call, &query->statement, query->connection, &check.scan, error);

    if (!status && query->changer &&
        (!(query->change = sqlite3_mprintf("%.*s", (int)(check.scan.last - scan->token), scan->token)) ||
         recompile(query, sqlite3_mprintf("VALUES(0)"))))
        status = explain_no_heap(error);
    *used = (size_t)(check.scan.token + check.scan.size - scan->text);
    if (status)
        query_finalize(query);
    return status;
}

ss_status query_prepare(struct query *query, struct connection *connection, const char *sql, size_t size,
                        size_t *used, struct ss_error *error)
{
    const char *tail = sql;

    *query = (struct query){ .connection = connection };
    connection->pragma.pragma = NULL;
    connection->attaches_memory = connection->attaches_file = false;
    connection_begin_call(connection);
    connection->may_attach_file = !connection->vfs.sharing.writing;
    if (memchr(sql, '\0', size))
        return ss_fail(error, SS_INVALID, "the SQL text holds a NUL byte: write it as char(0) or in a blob");

    struct scan scan = scan_of(sql);
    while (scan_sees(&scan, ";"))
        scan_skip(&scan);
    if ((query->changer = choose_changer(&scan)) || scan_takes(&scan, "CALL"))
        return prepare_command(query, &scan, used, error);

    int code = compile(connection->db, BY_CLIENT, sql, (int)size + 1, &query->statement, &tail);
    *used = (size_t)(tail - sql);
    if (code == SQLITE_AUTH && connection->attaches_memory)
        code = attach_paged_instead(query, sql, *used);
    if (!code && query->statement && !sqlite3_stmt_isexplain(query->statement))
        query->pragma = connection->pragma;
    query->attaches_file = connection->attaches_file;
    if (pragma_column(&query->pragma))
        code = recompile(query, sqlite3_mprintf("SELECT ? AS %s", pragma_column(&query->pragma)));
    if (!code && !vme_violation(connection->vfs.database->vme))
        return SS_OK;

    ss_status status = connection_explain(connection, code, error);
    query_finalize(query);
    return status;
}

void query_finalize(struct query *query)
{
    sqlite3_finalize(query->statement);
    call_destroy(query->call);
    sqlite3_free(query->change);
    *query = (struct query){ 0 };
}

int query_parameter_count(const struct query *query)
{
    return query->pragma.pragma ? 0 : sqlite3_bind_parameter_count(query->statement);
}

sqlite3_stmt *query_shape(const struct query *query)
{
    return query->call ? call_procedure(query->call)->shape : query->changer ? NULL : query->statement;
}

int query_revision(const struct query *query)
{
    return query->call ? call_revision(query->call)
                       : sqlite3_stmt_status(query->statement, SQLITE_STMTSTATUS_REPREPARE, 0);
}

bool query_only_reads(const struct query *query)
{
    return query->call ? !call_procedure(query->call)->writes
                       : !query->changer && sqlite3_stmt_readonly(query->statement);
}

bool query_is_running(const struct query *query)
{
    return query->call ? call_has_row(query->call) : sqlite3_stmt_busy(query->statement);
}

void query_reset(struct query *query)
{
    if (query->call)
        call_reset(query->call);
    sqlite3_reset(query->statement);
    sqlite3_clear_bindings(query->statement);
}

ss_status query_bind(struct query *query, int index, const struct value *value, bool copy,
                     struct ss_error *error)
{
    sqlite3_destructor_type keep =
        copy ? SQLITE_TRANSIENT : SQLITE_STATIC; /* NOLINT(performance-no-int-to-ptr) */
    sqlite3_stmt *statement = query->statement;
    int code = SQLITE_OK;

    if (value->type == VALUE_INTEGER)
        code = sqlite3_bind_int64(statement, index + 1, value->integer);
    else if (value->type == VALUE_REAL)
        code = sqlite3_bind_double(statement, index + 1, value->real);
    else if (value->type == VALUE_TEXT)
        code = sqlite3_bind_text64(statement, index + 1, value->bytes, value->size, keep, SQLITE_UTF8);
    else if (value->type == VALUE_BLOB)
        code = sqlite3_bind_blob64(statement, index + 1, value->bytes, value->size, keep);
    return code ? connection_explain(query->connection, code, error) : SS_OK;
}

static ss_status run_pragma(struct query *query, struct ss_error *error)
{
    struct pragma_result result;
    ss_status status = pragma_execute(&query->pragma, query->connection, &result, error);
    struct value answer = { .type = VALUE_INTEGER, .integer = result.number };

    query->notice = result.notice;
    if (status || !pragma_column(&query->pragma))
        return status;
    if (result.text)
        answer = (struct value){ .type = VALUE_TEXT, .bytes = result.text, .size = strlen(result.text) };
    return query_bind(query, 0, &answer, false, error);
}

/* SQLite ends a transaction by itself after some failures, and a script that went on would commit piecemeal.
 */
static ss_status note_rollback(const struct query *query, bool was_in_transaction, struct ss_error *error)
{
    size_t length = strlen(error->message);
    /* ON CONFLICT ROLLBACK and RAISE(ROLLBACK) asked for it. */
    bool asked = (error->sqlite_code & 0xff) == SQLITE_CONSTRAINT;

    if (was_in_transaction && sqlite3_get_autocommit(query->connection->db) && !asked &&
        error->status != SS_VIOLATION)
        snprintf(error->message + length, sizeof error->message - length,
                 "; the transaction was rolled back");
    return error->status;
}

ss_status query_step(struct query *query, bool *has_row, struct ss_error *error)
{
    struct connection *connection = query->connection;
    bool was_in_transaction = !sqlite3_get_autocommit(connection->db);

    *has_row = false;
    connection_begin_call(connection);
    connection->may_attach_file = query->attaches_file;
    connection->vfs.will_write = !query_only_reads(query);
    if (query->call || query->changer)
        return (query->call ? call_step(query->call, query->statement, has_row, error)
                            : change_rules(connection, query->changer, query->change, &query->notice, error))
                   ? note_rollback(query, was_in_transaction, error)
                   : SS_OK;
    if (query->pragma.pragma && !sqlite3_stmt_busy(query->statement) && run_pragma(query, error))
        return error->status;

    /* SQLite turns some I/O errors into rows, as integrity_check does, so its result is not enough. */
    int code = sqlite3_step(query->statement);
    bool succeeded =
        (code == SQLITE_ROW || code == SQLITE_DONE) && !vme_violation(connection->vfs.database->vme);
    if (!succeeded)
        connection_explain(connection, code, error);
    *has_row = succeeded && code == SQLITE_ROW;
    if (!*has_row)
        sqlite3_reset(query->statement);
    return succeeded ? SS_OK : note_rollback(query, was_in_transaction, error);
}

bool query_column(const struct query *query, int index, struct value *value)
{
    if (query->call)
        *value = call_column(query->call, index);
    return query->call || statement_column(query->statement, index, value);
}

bool statement_column(sqlite3_stmt *statement, int index, struct value *value)
{
    sqlite3_value *column = sqlite3_column_value(statement, index);

    switch (sqlite3_value_type(column)) {
    case SQLITE_INTEGER:
        *value = (struct value){ .type = VALUE_INTEGER, .integer = sqlite3_value_int64(column) };
        return true;
    case SQLITE_FLOAT:
        *value = (struct value){ .type = VALUE_REAL, .real = sqlite3_value_double(column) };
        return true;
    case SQLITE_TEXT:
        *value = (struct value){ .type = VALUE_TEXT, .bytes = (const char *)sqlite3_value_text(column) };
        value->size = (size_t)sqlite3_value_bytes(column);
        return value->bytes != NULL;
    case SQLITE_BLOB: {
        size_t size = (size_t)sqlite3_value_bytes(column);

        *value = (struct value){ .type = VALUE_BLOB, .bytes = sqlite3_value_blob(column), .size = size };
        return value->bytes || !size;
    }
    default:
        *value = (struct value){ .type = VALUE_NULL };
        return true;
    }
}

/* A reset alone would keep the changes of a statement with RETURNING. */
ss_status query_abort(struct query *query, struct ss_error *error)
{
    bool was_in_transaction = !sqlite3_get_autocommit(query->connection->db);

    if (sqlite3_stmt_busy(query->statement) && !sqlite3_stmt_readonly(query->statement)) {
        sqlite3_interrupt(query->connection->db);
        sqlite3_step(query->statement);
    }
    sqlite3_reset(query->statement);
    if (query->call)
        call_reset(query->call);
    return note_rollback(query, was_in_transaction, error);
}
