/* statements.c (untrusted): runs the editor's statements, fetches their rows as they are wanted, and notes
 * what each one took. */
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"
#include "text/tokens.h"
#include "tui/feed/runner.h"

#define ROWS_BYTES_MAX (256 * MIB)

static const char *const planned[] = { "SELECT",  "WITH",   "VALUES", "INSERT",
                                       "REPLACE", "UPDATE", "DELETE", NULL };

/* The counters and the clock at the start of some work. */
struct meter {
    struct figures figures;
    bool has_figures;
    double start;
};

static struct meter meter_start(struct runner *runner)
{
    struct meter meter;
    struct ss_error error;

    meter.has_figures = !probe_figures(runner->probe, &meter.figures, &error);
    meter.start = seconds_now();
    return meter;
}

/* Adds the work since `meter` to the newest cost. */
static void meter_stop(struct runner *runner, const struct meter *meter, ss_status status)
{
    struct query *query = &runner->model->query;
    double seconds = seconds_now() - meter->start;
    struct meter end = meter_start(runner);

    model_lock(runner->model);

    struct cost *cost = &query->costs[(query->cost_count - 1) % COSTS_MAX];

    cost->seconds += seconds;
    cost->has_failed = status != SS_OK;
    if (cost->has_rows)
        cost->rows = query->rows.count;
    if ((cost->has_counts &= meter->has_figures && end.has_figures)) {
        cost->hits += end.figures.hits - meter->figures.hits;
        cost->misses += end.figures.misses - meter->figures.misses;
        cost->unsealed += end.figures.unsealed - meter->figures.unsealed;
    }
    model_unlock(runner->model);
}

static bool starts_with_one_of(const char *sql, const char *const *keywords)
{
    struct text rest = text_of(sql);
    struct sql_token first = take_token(&rest);

    while (*keywords && !token_is_keyword(first, *keywords))
        keywords++;
    return *keywords;
}

static void end_rows(struct runner *runner, bool is_whole)
{
    statement_close(runner->open);
    runner->open = NULL;
    model_lock(runner->model);
    runner->model->query.rest = is_whole ? ROWS_WHOLE : ROWS_CUT;
    model_unlock(runner->model);
}

void release_rows(struct runner *runner)
{
    if (runner->open)
        end_rows(runner, false);
}

static ss_status fetch(struct runner *runner, bool must_finish, struct ss_error *error)
{
    struct query *query = &runner->model->query;
    bool is_wanted = true, is_kept = true;
    const struct value *row = NULL;
    ss_status status = SS_OK;

    while ((is_wanted || must_finish) && !(status = statement_next(runner->open, &row)) && row) {
        model_lock(runner->model);
        is_kept = is_kept && rows_bytes(&query->rows) < ROWS_BYTES_MAX && rows_add(&query->rows, row);
        if (query->is_cancelled)
            query->rows_wanted = 0;
        is_wanted = is_kept && query->rows.count < query->rows_wanted;
        if (!is_kept)
            model_say(runner->model, SS_OK,
                      "Only the first %s of rows are kept. The shell prints any number.",
                      format_size(ROWS_BYTES_MAX).text);
        is_kept &= !query->is_cancelled;
        model_unlock(runner->model);
    }
    if (status)
        *error = *client_error(runner->client);
    if (status || !row || !is_kept)
        end_rows(runner, !status && is_kept);
    runner->fetched_at = seconds_now();
    return status;
}

void fetch_more(struct runner *runner)
{
    struct meter meter = meter_start(runner);
    struct ss_error error;
    ss_status status = fetch(runner, false, &error);

    meter_stop(runner, &meter, status);
    model_lock(runner->model);
    if (status)
        runner->model->query.failure = error;
    model_unlock(runner->model);
}

/* Only of statements that are harmless to compile: a PRAGMA may act even then. */
static ss_status load_plan(struct runner *runner, const char *sql, struct ss_error *error)
{
    char *explain = starts_with_one_of(sql, planned) ? sqlite3_mprintf("EXPLAIN QUERY PLAN %s", sql) : NULL;
    struct rows plan = { 0 };
    ss_status status = explain ? rows_query(&plan, runner->client, explain, NULL, NULL) : SS_OK;

    if (status)
        *error = *client_error(runner->client);
    sqlite3_free(explain);
    model_lock(runner->model);
    rows_replace(&runner->model->query.plan, &plan);
    model_unlock(runner->model);
    return status;
}

void show_plan(struct runner *runner, const char *sql)
{
    struct ss_error error;

    if (load_plan(runner, sql, &error)) {
        model_lock(runner->model);
        model_say(runner->model, error.status, "%s", error.message);
        model_unlock(runner->model);
    }
}

static struct cost *add_cost(struct runner *runner, struct text sql, const struct statement_info *info)
{
    struct query *query = &runner->model->query;
    struct text rest = sql;

    sql = text_after(sql, (size_t)(take_token(&rest).text.bytes - sql.bytes));
    model_lock(runner->model);

    struct cost *cost = &query->costs[query->cost_count++ % COSTS_MAX];

    *cost = (struct cost){ .has_counts = true, .has_rows = info->column_count > 0 };
    snprintf(cost->sql, sizeof cost->sql, "%.*s", (int)sql.size, sql.bytes);
    model_unlock(runner->model);
    return cost;
}

/* Takes the statement over. Only a last one that reads may leave rows for later: a write takes effect at its
 * end, and what follows a query must not run if that would have failed. */
static ss_status execute(struct runner *runner, struct statement *statement, bool is_last, struct cost *cost,
                         struct ss_error *error)
{
    struct query *query = &runner->model->query;

    ss_status status = statement_execute(statement, NULL, 0);
    bool has_rows = !status && statement_info(statement)->column_count;

    if (status)
        *error = *client_error(runner->client);
    model_lock(runner->model);
    if ((cost->has_rows = has_rows)) {
        rows_describe(&query->rows, statement_info(statement));
        query->rows_wanted = ROWS_AHEAD;
        query->rest = ROWS_MORE;
        query->results++;
        runner->open = statement;
    } else if ((cost->has_changes = !status && starts_with_one_of(cost->sql, planned))) {
        cost->rows = (uint64_t)client_state(runner->client)->changes;
    }
    model_unlock(runner->model);
    if (has_rows)
        return fetch(runner, !is_last || !statement_info(statement)->read_only, error);
    statement_close(statement);
    return status;
}

static bool is_blank(const char *sql)
{
    struct text rest = text_of(sql);

    while (take_keyword(&rest, ";"))
        continue;
    return take_token(&rest).kind == TOKEN_END;
}

/* After all that may wait for a server, since an execution forgets the cancels before it. */
static ss_status check_may_run(struct runner *runner, const char *sql, bool only_reads,
                               struct ss_error *error)
{
    static const char *const fresh_starts[] = { "BEGIN", "SAVEPOINT", "ROLLBACK", NULL };

    model_lock(runner->model);

    bool is_cancelled = runner->model->query.is_cancelled;

    model_unlock(runner->model);
    if (is_cancelled)
        return ss_fail(error, SS_CANCELLED, "interrupted");
    runner->has_lost_transaction &= !starts_with_one_of(sql, fresh_starts);
    if (!runner->has_lost_transaction || only_reads)
        return SS_OK;
    runner->has_lost_transaction = false;
    return ss_fail(
        error, SS_HOST,
        "not run, because your transaction was rolled back and this would commit by itself. If that is "
        "what you want, run it again");
}

/* The time includes the compiling, but not the plan's. */
static ss_status run_statement(struct runner *runner, const char *sql, size_t *used, struct ss_error *error)
{
    struct statement *statement = NULL;
    struct text rest = text_of(sql);
    struct ss_error unplanned;

    if (take_keyword(&rest, "."))
        return ss_fail(error, SS_INVALID, "dot-commands belong to the shell. Here, ? lists what the keys do");

    struct meter meter = meter_start(runner);

    if (client_prepare(runner->client, sql, strlen(sql), &statement, used))
        return (*error = *client_error(runner->client)).status;
    if (!statement)
        return SS_OK;

    bool is_last = is_blank(sql + *used);
    double start = seconds_now();

    if (is_last)
        load_plan(runner, sql, &unplanned);
    meter.start += seconds_now() - start;
    if (check_may_run(runner, sql, statement_info(statement)->read_only, error)) {
        statement_close(statement);
        return error->status;
    }

    struct cost *cost = add_cost(runner, (struct text){ sql, *used }, statement_info(statement));
    ss_status status = execute(runner, statement, is_last, cost, error);

    meter_stop(runner, &meter, status);
    return status;
}

static void clear_result(struct runner *runner)
{
    struct query *query = &runner->model->query;

    release_rows(runner);
    model_lock(runner->model);
    rows_free(&query->rows);
    rows_free(&query->plan);
    query->rest = ROWS_WHOLE;
    query->failure.status = SS_OK;
    query->results++;
    model_unlock(runner->model);
}

/* Returns where the statements start that are still to do. If the failure has undone a transaction, the rest
 * of that must not run alone: it is given back whole, or where an earlier script began it, is stopped once.
 */
static const char *run_until_failure(struct runner *runner, const char *sql, bool *reshapes,
                                     struct ss_error *error)
{
    static const char *const reshaping[] = {
        "CREATE", "DROP", "ALTER", "ATTACH", "DETACH", "ROLLBACK", NULL
    };
    const struct client_state *state = client_state(runner->client);
    const char *opening = NULL;

    for (size_t used = 0; !is_blank(sql); sql += used) {
        bool was_in_transaction = state->in_transaction;

        opening = was_in_transaction ? opening : sql;
        *reshapes |= starts_with_one_of(sql, reshaping);
        if (!run_statement(runner, sql, &used, error))
            continue;
        if (!was_in_transaction || state->in_transaction || client_outcome_is_unknown(runner->client))
            break;
        *reshapes = true;
        error->offset = -1;
        runner->has_lost_transaction = !opening;
        return opening ? opening : sql;
    }
    return sql;
}

void run_statements(struct runner *runner, const char *script)
{
    struct query *query = &runner->model->query;
    struct ss_error error = { 0 };
    bool reshapes = false;

    clear_result(runner);

    const char *sql = run_until_failure(runner, script, &reshapes, &error);
    const char *notice = client_take_notice(runner->client);

    model_lock(runner->model);
    if (notice)
        model_say(runner->model, SS_OK, "%s", notice);
    query->wants_schema |= reshapes && error.status != SS_VIOLATION && !client_is_lost(runner->client);
    query->failure = error;
    query->failed_at = (size_t)(sql - script);
    query->failed_scripts += error.status != SS_OK;
    model_unlock(runner->model);
}
