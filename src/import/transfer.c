#include "import/transfer.h"

#include <stdarg.h>
#include <stdlib.h>

#include "console/interrupt.h"
#include "console/progress.h"

ss_status transfer_explain(struct transfer *transfer)
{
    const struct ss_error *cause = &transfer->job.error;

    if (!transfer->job.status || transfer->is_explained)
        return transfer->job.status;
    transfer->is_explained = true;
    if (transfer->name)
        return ss_fail(transfer->error, cause->status, "cannot import %s \"%.200s\" from %s: %s",
                       transfer->type, transfer->name, transfer->source->name, cause->message);
    return ss_fail(transfer->error, cause->status, "cannot import %s: %s", transfer->source->name,
                   cause->message);
}

static void fail_in_source(struct transfer *transfer)
{
    const struct ss_error *spool_failure = &transfer->source->vfs.failure;

    if (interrupt_pending())
        job_fail(&transfer->job, SS_CANCELLED, "interrupted");
    else if (spool_failure->status)
        job_fail(&transfer->job, spool_failure->status, "%s", spool_failure->message);
    else
        job_fail(&transfer->job, SS_SQL, "reading it failed: %s", sqlite3_errmsg(transfer->source->db));
}

/* For sqlite3_free; NULL after a failure. */
static char *format_sql(struct transfer *transfer, const char *format, va_list arguments)
{
    return transfer->job.status ? NULL : job_allocated(&transfer->job, sqlite3_vmprintf(format, arguments));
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
    int code = transfer->job.status  ? SQLITE_DONE
               : interrupt_pending() ? SQLITE_INTERRUPT
                                     : sqlite3_step(query);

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

static uint64_t send_rows(struct transfer *transfer, sqlite3_stmt *rows, struct statement *insert)
{
    size_t count = statement_info(insert)->parameter_count;
    struct value *values = job_allocated(&transfer->job, calloc(count, sizeof *values));
    uint64_t sent = 0;

    for (; values && source_next(transfer, rows); sent++) {
        for (size_t i = 0; i < count; i++)
            values[i] = value_at(transfer, rows, (int)i);
        job_queue(&transfer->job, insert, values);
        if (!statement_queued_bytes(insert))
            progress_of_rows("importing", transfer->source->name, transfer->rows + sent + 1, 0, 0);
    }
    free(values);
    job_flush(&transfer->job, insert);
    return sent;
}

uint64_t transfer_rows(struct transfer *transfer, sqlite3_stmt *rows, const char *insert_format, ...)
{
    va_list arguments;

    va_start(arguments, insert_format);
    char *sql = format_sql(transfer, insert_format, arguments);
    va_end(arguments);

    struct statement *insert = job_prepare(&transfer->job, "%s", sql);
    uint64_t sent = insert && !transfer->without_rows ? send_rows(transfer, rows, insert) : 0;

    job_check(&transfer->job, statement_close(insert));
    sqlite3_finalize(rows);
    sqlite3_free(sql);
    return sent;
}
