#include "import/sql_dump.h"

#include <inttypes.h>

#include "console/interrupt.h"
#include "console/progress.h"
#include "dump/filter.h"
#include "dump/rules.h"
#include "dump/script.h"

enum {
    STATEMENTS_BETWEEN_PROGRESS = 64
};

struct load {
    struct import *import;
    const struct input_file *file;
    struct job job;
    struct script script;
    struct rules rules;
    struct dump_filter filter;
    uint64_t begin_line; /* of the dump's own transaction */
    uint64_t rows;
};

/* Returns the offset of a fault in the statement, or 0. */
static size_t execute(struct job *job, struct text sql)
{
    struct statement *statement = NULL;
    size_t used = 0;

    job_check(job, client_prepare(job->client, sql.bytes, sql.size, &statement, &used));
    if (job->status) {
        int32_t offset = client_error(job->client)->offset;

        return offset > 0 && (size_t)offset < sql.size ? (size_t)offset : 0;
    }
    if (read_head(text_after(sql, used)).verb != VERB_NONE) /* the rules have seen the first alone */
        job_fail(job, SS_INVALID, "cannot tell where this statement ends");
    else if (statement && statement_info(statement)->parameter_count)
        job_fail(job, SS_INVALID, "the statement has a parameter, which would be NULL; is a quote missing?");
    else if (statement)
        job_check(job, statement_execute(statement, NULL, 0));
    while (job_next(job, statement))
        continue;
    job_check(job, statement_close(statement));
    return 0;
}

/* Returns where in `statement` it failed, if it did. */
static const char *load_statement(struct load *load, struct text statement)
{
    struct head head = read_head(statement);
    struct text sql = statement;

    if (!load->rules.in_transaction && (head.verb == VERB_BEGIN || head.verb == VERB_SAVEPOINT))
        load->begin_line = script_line_of(&load->script, statement.bytes);
    if (rules_admit(&load->rules, &head) || head.verb == VERB_COMMIT)
        dump_filter_pass(&load->filter, &load->job, &sql);
    else
        return statement.bytes;
    if (load->job.status || !sql.size || head.verb == VERB_COMMIT)
        return statement.bytes;

    size_t offset = execute(&load->job, sql);

    if (head.verb == VERB_INSERT && !head.is_outside_main && !token_starts_with(head.name, "sqlite_"))
        load->rows += (uint64_t)client_state(load->job.client)->changes;
    return statement.bytes + (sql.bytes == statement.bytes ? offset : 0);
}

static ss_status load_statements(struct load *load)
{
    struct text statement;

    for (uint64_t count = 0; script_next(&load->script, &statement); count++) {
        const char *fault = load_statement(load, statement);

        if (interrupt_pending())
            return ss_fail(&load->import->error, SS_CANCELLED, "interrupted");
        if (load->job.status) {
            script_fail(&load->script, fault, load->job.error.message);
            return load->import->error.status = load->job.status;
        }
        if (count % STATEMENTS_BETWEEN_PROGRESS == 0 || statement.size > BUFSIZ)
            progress_of_rows("importing", load->file->name, load->rows, load->script.lines.stream.offset,
                             load->file->size);
    }
    if (!load->script.lines.status && load->rules.in_transaction)
        lines_fail(&load->script.lines, load->begin_line,
                   "the transaction that begins here is never committed, so the file was cut short; copy or "
                   "dump it again");
    return load->script.lines.status;
}

static void summarize(const struct load *load)
{
    struct summary *summary = &load->import->summary;
    const struct text_list *decisions = &load->filter.summary.lines;

    summary->rows += load->rows + load->filter.summary.rows;
    for (size_t i = 0; !text_list_failed(decisions) && i < decisions->count; i++)
        summary_add(summary, "%s", text_list_at(decisions, i).bytes);
    if (load->script.first_raw_line)
        summary_add(summary,
                    "Kept text that is not UTF-8 byte for byte, first on line %" PRIu64
                    " of %s; --encoding converts it.",
                    load->script.first_raw_line, load->file->name);
    if (load->script.dialect)
        summary_add(
            summary,
            "Read %s as SQLite's SQL, though its comments name %s: a backslash in text escapes nothing.",
            load->file->name, load->script.dialect);
}

static ss_status outcome_of(const struct job *job, struct import *import)
{
    if (job->status)
        import->error = job->error;
    return job->status;
}

static ss_status load_file(struct load *load)
{
    struct job *job = &load->job;

    list_existing(job, load->import->on_existing);

    int64_t tables_before = count_new_tables(job);
    ss_status status = job->status ? outcome_of(job, load->import) : load_statements(load);

    if (status)
        return status;
    dump_filter_settle(&load->filter, job);
    rules_finish(&load->rules);
    load->import->summary.tables += (uint64_t)(count_new_tables(job) - tables_before);
    summarize(load);
    if (job->status)
        return ss_fail(&load->import->error, job->status, "%s: %s", load->file->name, job->error.message);
    return input_file_confirm(load->file, &load->import->error);
}

ss_status note_existing_objects(struct import *import)
{
    struct job job = { .client = import->target };

    list_existing(&job, import->on_existing);
    return outcome_of(&job, import);
}

ss_status import_sql_dump(struct import *import, const struct input_file *file)
{
    struct load load = { .import = import, .file = file, .job = { .client = import->target } };
    ss_status status = script_open(&load.script, file, import->encoding, &import->error);

    load.rules = (struct rules){ .job = &load.job, .import = import };
    if (!status)
        status = load_file(&load);
    progress_clear();
    dump_filter_free(&load.filter);
    rules_free(&load.rules);
    script_close(&load.script);
    return status;
}
