#include "import/transfer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "shell/interrupt.h"
#include "shell/progress.h"

enum {
    BATCH_BYTES = 128 * 1024
};

void transfer_fail(struct transfer *transfer, ss_status status, const char *format, ...)
{
    char reason[SS_MESSAGE_MAX];
    va_list arguments;

    if (transfer->status)
        return;
    va_start(arguments, format);
    sqlite3_vsnprintf(sizeof reason, reason, format, arguments);
    va_end(arguments);
    if (transfer->name)
        ss_fail(transfer->error, status, "cannot import %s \"%.200s\" from %s: %s", transfer->type,
                transfer->name, transfer->source->name, reason);
    else
        ss_fail(transfer->error, status, "cannot import %s: %s", transfer->source->name, reason);
    transfer->status = status;
}

static void fail_in_source(struct transfer *transfer)
{
    const struct ss_error *spool_failure = &transfer->source->vfs.failure;

    if (interrupt_pending())
        transfer_fail(transfer, SS_CANCELLED, "interrupted");
    else if (spool_failure->status)
        transfer_fail(transfer, spool_failure->status, "%s", spool_failure->message);
    else
        transfer_fail(transfer, SS_SQL, "reading it failed: %s", sqlite3_errmsg(transfer->source->db));
}

static void check_target(struct transfer *transfer, ss_status status)
{
    if (status)
        transfer_fail(transfer, status, "%s", client_error(transfer->target)->message);
}

/* For sqlite3_free; NULL after a failure. */
static char *format_sql(struct transfer *transfer, const char *format, va_list arguments)
{
    char *sql = transfer->status ? NULL : sqlite3_vmprintf(format, arguments);

    if (!sql)
        transfer_fail(transfer, SS_NOMEM, "out of memory");
    return sql;
}

static sqlite3_stmt *prepare_in_source(struct transfer *transfer, const char *format, va_list arguments)
{
    char *sql = format_sql(transfer, format, arguments);
    sqlite3_stmt *query = NULL;

    if (sql && sqlite3_prepare_v2(transfer->source->db, sql, -1, &query, NULL) != SQLITE_OK)
        fail_in_source(transfer);
    sqlite3_free(sql);
    return query;
}

static struct statement *prepare_in_target(struct transfer *transfer, const char *format, va_list arguments)
{
    char *sql = format_sql(transfer, format, arguments);
    struct statement *statement = NULL;

    if (sql)
        check_target(transfer, client_prepare(transfer->target, sql, strlen(sql), &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *source_query(struct transfer *transfer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *query = prepare_in_source(transfer, format, arguments);
    va_end(arguments);
    return query;
}

bool source_next(struct transfer *transfer, sqlite3_stmt *query)
{
    int code = transfer->status ? SQLITE_DONE : interrupt_pending() ? SQLITE_INTERRUPT : sqlite3_step(query);

    if (code != SQLITE_ROW && code != SQLITE_DONE)
        fail_in_source(transfer);
    return code == SQLITE_ROW;
}

const char *source_text(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);

    return text ? text : "";
}

int64_t source_number(struct transfer *transfer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *query = prepare_in_source(transfer, format, arguments);
    va_end(arguments);

    int64_t number = source_next(transfer, query) ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return number;
}

/* NULL if there is no row. */
static const struct value *first_row(struct transfer *transfer, struct statement *statement)
{
    const struct value *row = NULL;

    if (statement) {
        ss_status status = statement_execute(statement, NULL, 0);

        check_target(transfer, status ? status : statement_next(statement, &row));
    }
    return row;
}

int64_t target_run(struct transfer *transfer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct statement *statement = prepare_in_target(transfer, format, arguments);
    va_end(arguments);

    const struct value *row = first_row(transfer, statement);
    int64_t number = row && row->type == VALUE_INTEGER ? row->integer : 0;
    check_target(transfer, statement_close(statement));
    return number;
}

char *target_text(struct transfer *transfer, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    struct statement *statement = prepare_in_target(transfer, format, arguments);
    va_end(arguments);

    const struct value *row = first_row(transfer, statement);
    if (row && row->type == VALUE_TEXT && !(text = sqlite3_mprintf("%s", row->bytes)))
        transfer_fail(transfer, SS_NOMEM, "out of memory");
    check_target(transfer, statement_close(statement));
    return text;
}

static struct value value_at(struct transfer *transfer, sqlite3_stmt *rows, int column)
{
    int type = sqlite3_column_type(rows, column);

    if (type == SQLITE_NULL)
        return (struct value){ .type = VALUE_NULL };
    if (type == SQLITE_INTEGER)
        return (struct value){ .type = VALUE_INTEGER, .integer = sqlite3_column_int64(rows, column) };
    if (type == SQLITE_FLOAT)
        return (struct value){ .type = VALUE_REAL, .real = sqlite3_column_double(rows, column) };

    const void *bytes =
        type == SQLITE_TEXT ? sqlite3_column_text(rows, column) : sqlite3_column_blob(rows, column);
    if (!bytes && sqlite3_errcode(transfer->source->db) == SQLITE_NOMEM)
        fail_in_source(transfer);
    return (struct value){ .type = type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB,
                           .bytes = bytes,
                           .size = bytes ? (size_t)sqlite3_column_bytes(rows, column) : 0 };
}

static uint64_t send_batch(struct transfer *transfer, struct statement *insert)
{
    size_t done = 0;

    if (!transfer->status && statement_queued_bytes(insert))
        check_target(transfer, statement_run_batch(insert, &done));
    return done;
}

static uint64_t send_rows(struct transfer *transfer, sqlite3_stmt *rows, struct statement *insert)
{
    size_t count = statement_info(insert)->parameter_count;
    struct value *values = calloc(count, sizeof *values);
    uint64_t sent = 0;

    if (!values) {
        transfer_fail(transfer, SS_NOMEM, "out of memory");
        return 0;
    }
    while (source_next(transfer, rows)) {
        for (size_t i = 0; i < count; i++)
            values[i] = value_at(transfer, rows, (int)i);
        check_target(transfer, statement_queue(insert, values));
        if (statement_queued_bytes(insert) >= BATCH_BYTES) {
            sent += send_batch(transfer, insert);
            progress_of_rows("importing", transfer->source->name, transfer->rows + sent, 0, 0);
        }
    }
    free(values);
    return sent + send_batch(transfer, insert);
}

uint64_t transfer_rows(struct transfer *transfer, sqlite3_stmt *rows, const char *insert_format, ...)
{
    va_list arguments;

    va_start(arguments, insert_format);
    struct statement *insert = prepare_in_target(transfer, insert_format, arguments);
    va_end(arguments);

    uint64_t sent = insert && !transfer->without_rows ? send_rows(transfer, rows, insert) : 0;
    check_target(transfer, statement_close(insert));
    sqlite3_finalize(rows);
    return sent;
}
