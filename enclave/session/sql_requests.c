/* sql_requests.c (trusted): the requests that compile and run statements. docs/protocol.md is the layout. */
#include "common/heap.h"
#include "policy/compiler.h"
#include "session/session.h"
#include "sql/runtime.h"

enum {
    /* A reply's rows end at either bound, so that a fast query streams and a slow one shows its first rows.
     */
    ROWS_BYTES = 60 * 1024,
    ROWS_PROGRESS = 2000
};

static void write_columns(struct writer *output, sqlite3_stmt *statement)
{
    int count = sqlite3_column_count(statement);

    write_u8(output, ITEM_COLUMNS);
    write_u32(output, (uint32_t)count);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(statement, i);

        output->failed |= !name;
        write_text(output, name);
        write_text(output, sqlite3_column_decltype(statement, i));
    }
}

static void write_statement(struct writer *output, const struct query *query, uint32_t id, size_t used)
{
    int count = query_parameter_count(query);

    write_u8(output, ITEM_STATEMENT);
    write_u32(output, id);
    write_u32(output, (uint32_t)used);
    write_u8(output, (uint8_t)sqlite3_stmt_isexplain(query->statement));
    write_u8(output, !query->pragma.pragma && query_only_reads(query));
    write_u32(output, (uint32_t)count);
    for (int i = 1; i <= count; i++)
        write_text(output, sqlite3_bind_parameter_name(query->statement, i));
    write_columns(output, query_shape(query));
}

/* A statement's id is its place in the table plus one; 0 says that the text held none. */
ss_status prepare_statement(struct session *session, struct reader *request, struct ss_error *error)
{
    size_t size = 0, used = 0, start = session->output.size;
    const char *sql = read_string(request, &size);
    uint32_t place = 0;
    struct query query;

    if (!reader_finished(request))
        return malformed(error);
    while (place < SESSION_QUERIES_MAX && session->queries[place])
        place++;
    if (place == SESSION_QUERIES_MAX)
        return ss_fail(error, SS_INVALID, "a session can have %d statements open: close some",
                       SESSION_QUERIES_MAX);
    if (query_prepare(&query, &session->connection, sql, size, &used, error))
        return error->status;

    struct session_query *entry = query.statement ? heap_zeroed(sizeof *entry) : NULL;
    write_statement(&session->output, &query, entry ? place + 1 : 0, used);
    session->output.failed |= query.statement && !entry;
    if (!keep_item(&session->output, start)) {
        query_finalize(&query);
        heap_free(entry);
        return explain_no_heap(error);
    }
    if ((session->queries[place] = entry))
        entry->query = query;
    return SS_OK;
}

static struct session_query **read_query(struct session *session, struct reader *request)
{
    uint32_t place = read_u32(request) - 1;

    return place < SESSION_QUERIES_MAX && session->queries[place] ? &session->queries[place] : NULL;
}

static ss_status bind_parameters(struct query *query, struct reader *request, bool copy,
                                 struct ss_error *error)
{
    uint32_t count = read_u32(request);
    ss_status status = count <= (uint32_t)query_parameter_count(query) ? SS_OK : malformed(error);

    query_reset(query);
    for (uint32_t i = 0; i < count && !status; i++) {
        struct value value = read_value(request);

        status = query_bind(query, (int)i, &value, copy, error);
    }
    return status || !request->failed ? status : malformed(error);
}

static bool write_row(struct session *session, struct session_query *entry)
{
    struct writer *output = &session->output;
    size_t start = output->size;
    int count = sqlite3_column_count(query_shape(&entry->query)), recompiled = query_revision(&entry->query);

    if (entry->described_at != recompiled)
        write_columns(output, query_shape(&entry->query));
    write_u8(output, ITEM_ROW);
    for (int i = 0; i < count && !output->failed; i++) {
        struct value value;

        output->failed |= !query_column(&entry->query, i, &value);
        write_value(output, &value);
        output->failed |= output->size - start > session->reply_bytes_max && sql_exceed_allowance();
    }
    if (!keep_item(output, start))
        return false;
    entry->described_at = recompiled;
    return true;
}

static ss_status cancel(struct query *query, struct ss_error *error)
{
    ss_fail(error, SS_CANCELLED, "interrupted");
    error->sqlite_code = SQLITE_INTERRUPT;
    return query_abort(query, error);
}

/* SQLite takes its locks before it does anything, so a statement that was refused one can start over. */
static ss_status await_turn(struct session *session, ss_status status, struct ss_error *error)
{
    struct visit *visit = session->visit;

    if (status != SS_BUSY || !session->connection.would_wait)
        return status;
    if (session_take_turn(session, &visit->served->writing, error))
        return error->status;
    /* The turn came just now. */
    if ((session->is_parked = !session->has_waited_enough))
        *visit->waiter.untrusted_called = 1;
    return status;
}

static ss_status write_rows(struct session *session, struct session_query *entry, struct ss_error *error)
{
    struct writer *output = &session->output;
    size_t size_bound = output->size + ROWS_BYTES;
    uint64_t progress_bound = session->connection.progress + ROWS_PROGRESS;
    bool has_row = true;

    session->running = entry;
    if (connection_cancelled(&session->connection))
        return cancel(&entry->query, error);
    while (has_row && output->size < size_bound && session->connection.progress < progress_bound) {
        if (query_step(&entry->query, &has_row, error))
            return error->status;
        if (has_row && !write_row(session, entry)) {
            explain_no_heap(error);
            return query_abort(&entry->query, error);
        }
    }
    if (has_row)
        write_u8(output, ITEM_MORE);
    write_notice(output, entry->query.notice);
    return SS_OK;
}

ss_status execute_statement(struct session *session, struct reader *request, struct ss_error *error)
{
    struct session_query **entry = read_query(session, request);

    if (!entry)
        return malformed(error);
    if (bind_parameters(&(*entry)->query, request, true, error))
        return error->status;
    if (!reader_finished(request))
        return malformed(error);

    size_t start = session->output.size;
    (*entry)->milliseconds = 0;

    ss_status status = write_rows(session, *entry, error);
    return session->output.size == start ? await_turn(session, status, error) : status;
}

ss_status execute_next(struct session *session, struct reader *request, struct ss_error *error)
{
    return session->last_failed ? ss_fail(error, SS_CANCELLED, "not run, since the request before it failed")
                                : execute_statement(session, request, error);
}

ss_status fetch_rows(struct session *session, struct reader *request, struct ss_error *error)
{
    struct session_query **entry = read_query(session, request);

    if (!entry || !reader_finished(request))
        return malformed(error);
    if (!query_is_running(&(*entry)->query))
        return cancel(&(*entry)->query, error);
    return write_rows(session, *entry, error);
}

ss_status run_batch(struct session *session, struct reader *request, struct ss_error *error)
{
    struct session_query **entry = read_query(session, request);
    ss_status status = SS_OK;
    uint32_t done = 0;

    if (!entry)
        return malformed(error);

    struct query *query = &(*entry)->query;
    while (request->left && !status) {
        status = connection_cancelled(&session->connection) ? cancel(query, error)
                                                            : bind_parameters(query, request, false, error);
        for (bool has_row = true; has_row && !status;)
            status = query_step(query, &has_row, error);
        done += !status;
    }
    query_reset(query);
    write_u8(&session->output, ITEM_BATCH_DONE);
    write_u32(&session->output, done);
    return done ? status : await_turn(session, status, error);
}

/* Has no reply, so that it can ride with the next request. */
void finish_statement(struct session *session, struct reader *request)
{
    struct session_query **entry = read_query(session, request);

    if (entry) {
        query_finalize(&(*entry)->query);
        heap_free(*entry);
        *entry = NULL;
    }
}

/* SQLite forgets an interruption only when no statement is running, and would fail every new one until then.
 */
void end_interrupted_queries(struct session *session)
{
    struct ss_error unreported;

    if (!session->connection.db || !sqlite3_is_interrupted(session->connection.db))
        return;
    for (size_t i = 0; i < SESSION_QUERIES_MAX; i++)
        if (session->queries[i])
            cancel(&session->queries[i]->query, &unreported);
    forget_interrupt(session->connection.db);
}
