#include "load/job.h"

#include <stdarg.h>
#include <string.h>

#include "console/interrupt.h"

enum {
    QUEUE_BYTES = 128 * 1024
};

void job_fail(struct job *job, ss_status status, const char *format, ...)
{
    va_list arguments;

    if (job->status)
        return;
    job->error = (struct ss_error){ .status = status, .offset = -1 };
    job->status = status;
    va_start(arguments, format);
    sqlite3_vsnprintf(sizeof job->error.message, job->error.message, format, arguments);
    va_end(arguments);
}

void job_check(struct job *job, ss_status status)
{
    if (!status || job->status)
        return;
    job_fail(job, status, "%s", client_error(job->client)->message);
    job->error.sqlite_code = client_error(job->client)->sqlite_code;
}

void *job_allocated(struct job *job, void *memory)
{
    if (!memory)
        job_fail(job, SS_NOMEM, "out of memory");
    return memory;
}

const char *job_built(struct job *job, sqlite3_str *text)
{
    if (sqlite3_str_errcode(text) != SQLITE_OK)
        job_allocated(job, NULL);
    return sqlite3_str_length(text) ? sqlite3_str_value(text) : "";
}

static bool may_go_on(struct job *job)
{
    if (interrupt_pending())
        job_fail(job, SS_CANCELLED, "interrupted");
    return !job->status;
}

static struct statement *compile(struct job *job, const char *format, va_list arguments)
{
    char *sql = may_go_on(job) ? job_allocated(job, sqlite3_vmprintf(format, arguments)) : NULL;
    struct statement *statement = NULL;

    if (sql)
        job_check(job, client_prepare(job->client, sql, strlen(sql), &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

static struct statement *start(struct job *job, const char *format, va_list arguments)
{
    struct statement *query = compile(job, format, arguments);

    if (query)
        job_check(job, statement_execute(query, NULL, 0));
    return query;
}

struct statement *job_prepare(struct job *job, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct statement *statement = compile(job, format, arguments);
    va_end(arguments);
    return statement;
}

struct statement *job_query(struct job *job, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct statement *query = start(job, format, arguments);
    va_end(arguments);
    return query;
}

const struct value *job_next(struct job *job, struct statement *query)
{
    const struct value *row = NULL;

    if (query && may_go_on(job))
        job_check(job, statement_next(query, &row));
    return row;
}

int64_t job_run(struct job *job, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct statement *query = start(job, format, arguments);
    va_end(arguments);

    const struct value *row = job_next(job, query);
    int64_t number = row && row->type == VALUE_INTEGER ? row->integer : 0;

    job_check(job, statement_close(query));
    return number;
}

char *job_text(struct job *job, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct statement *query = start(job, format, arguments);
    va_end(arguments);

    const struct value *row = job_next(job, query);
    char *text =
        row && row->type == VALUE_TEXT ? job_allocated(job, sqlite3_mprintf("%s", row->bytes)) : NULL;

    job_check(job, statement_close(query));
    return text;
}

void job_flush(struct job *job, struct statement *statement)
{
    size_t done = 0;

    if (may_go_on(job) && statement_queued_bytes(statement))
        job_check(job, statement_run_batch(statement, &done));
}

void job_queue(struct job *job, struct statement *statement, const struct value *parameters)
{
    if (job->status)
        return;
    job_check(job, statement_queue(statement, parameters));
    if (statement_queued_bytes(statement) >= QUEUE_BYTES)
        job_flush(job, statement);
}

bool job_has_table(struct job *job, const char *name, const char *suffix)
{
    return job_run(job,
                   "SELECT 1 FROM main.sqlite_schema WHERE type IN ('table', 'view')"
                   " AND name = '%q%q' COLLATE NOCASE",
                   name, suffix);
}
