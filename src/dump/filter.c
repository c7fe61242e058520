#include "dump/filter.h"

#include "dump/unistr.h"
#include "dump/virtual_tables.h"

/* The definition is the last of the row's values. */
char *virtual_table_in(struct job *job, const struct head *head)
{
    if (!head_is(head, VERB_INSERT, "sqlite_schema") && !head_is(head, VERB_INSERT, "sqlite_master"))
        return NULL;

    struct text rest = head->rest;
    struct sql_token token;

    do
        token = take_token(&rest);
    while (token.kind != TOKEN_END &&
           !(token_is_string(token) && token_starts_with(token, "CREATE VIRTUAL TABLE") &&
             take_keyword(&rest, ")")));
    if (token.kind == TOKEN_END || read_head(rest).verb != VERB_NONE)
        return NULL;
    return job_allocated(job, token_value(token));
}

/* True if the statement has been dealt with. */
static bool take_schema_row(struct dump_filter *filter, struct job *job, const struct head *head)
{
    char *definition = virtual_table_in(job, head);

    if (!definition)
        return false;
    if (!client_state(job->client)->in_transaction)
        job_fail(job, SS_SQL,
                 "sqlite_schema may not be modified; a dump's virtual tables load only between its BEGIN and "
                 "COMMIT");
    postpone_virtual_table(job, definition);
    filter->may_have_waiting |= !job->status;
    sqlite3_free(definition);
    return true;
}

/* Samples for a query planner that this SQLite is built without. */
static bool is_sample(const struct head *head)
{
    return head_is(head, VERB_INSERT, "sqlite_stat4") || head_is(head, VERB_INSERT, "sqlite_stat3");
}

static bool ends_schema_writes(const struct head *head)
{
    struct text rest = head->rest;

    if (!head_is(head, VERB_PRAGMA, "writable_schema"))
        return head->verb == VERB_COMMIT || head->verb == VERB_RELEASE;
    return take_keyword(&rest, "=") &&
           (take_keyword(&rest, "OFF") || take_keyword(&rest, "RESET") || take_keyword(&rest, "0"));
}

void dump_filter_settle(struct dump_filter *filter, struct job *job)
{
    if (filter->may_have_waiting)
        make_waiting_tables(job, &filter->summary);
    filter->may_have_waiting &= job->status != SS_OK;
}

void dump_filter_pass(struct dump_filter *filter, struct job *job, struct text *sql)
{
    struct head head = read_head(*sql);

    if (head.verb != VERB_INSERT) {
        if (filter->may_have_waiting && ends_schema_writes(&head))
            dump_filter_settle(filter, job);
    } else if (take_schema_row(filter, job, &head) || is_sample(&head)) {
        sql->size = 0;
    } else if (expand_unistr(*sql, &filter->rewritten)) {
        *sql = (struct text){ (const char *)filter->rewritten.bytes, filter->rewritten.size };
        if (filter->rewritten.failed)
            job_allocated(job, NULL);
    }
}

void dump_filter_free(struct dump_filter *filter)
{
    writer_free(&filter->rewritten);
    summary_free(&filter->summary);
}
