#include "tui/feed/runner.h"

#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"
#include "tui/feed/contact.h"

/* Well short of a server's usual limit on an idle transaction. */
#define OPEN_ROWS_SECONDS 120

bool runner_submit(struct model *model, enum job_kind job, struct text text)
{
    struct query *query = &model->query;
    const char *obstacle =
        query->job ? "Not done, because a statement was still running. Ctrl-C cancels one." : NULL;

    if (model->contact.reach != REACH_OPEN && !(job == JOB_EXPORT && query->client))
        obstacle = model->contact.cause.message;
    if (!obstacle && !(query->job_text = strndup(text.bytes, text.size)))
        obstacle = "Out of memory.";
    if (obstacle) {
        model_say(model, SS_BUSY, "%s", obstacle);
        return false;
    }
    if (query->busy_since && job != JOB_COMPLETE && job != JOB_EXPORT)
        client_cancel(query->client); /* a fetch */
    query->job = job;
    query->busy_since = seconds_now();
    query->is_cancelled = false;
    model_wish(model);
    return true;
}

void runner_want_rows(struct model *model, size_t count)
{
    if (count > model->query.rows_wanted) {
        model->query.rows_wanted = count;
        model_wish(model);
    }
}

void runner_cancel(struct model *model)
{
    if (model->query.busy_since) {
        model->query.is_cancelled = true;
        client_cancel(model->query.client);
    }
}

/* Nothing is run again. */
static ss_status reconnect(struct runner *runner, struct ss_error *error)
{
    struct model *model = runner->model;
    struct client *old = runner->client, *fresh = NULL;

    if (contact_again(&model->target, &fresh, error))
        return error->status;
    release_rows(runner);
    model_lock(model);
    model->query.client = runner->client = fresh;
    model->query.wants_schema = true;
    model->sessions.own[0] = (int64_t)client_server(fresh)->session_id;
    model_say(model, SS_OK, "Connected again, in a new session%s.",
              runner->has_lost_transaction ? ". Your transaction was rolled back" : "");
    model_unlock(model);
    client_close(old);
    return SS_OK;
}

/* The sampler has found the server again, or has missed this session there. */
static void check_session(struct runner *runner)
{
    bool was_in_transaction = client_state(runner->client)->in_transaction;
    struct ss_error error;

    if (client_run(runner->client, "SELECT 1") && client_is_lost(runner->client)) {
        runner->has_lost_transaction |= was_in_transaction;
        reconnect(runner, &error);
    }
}

static void run_pragma(struct runner *runner, const char *sql)
{
    release_rows(runner);

    ss_status status = client_run(runner->client, sql);
    const char *notice = client_take_notice(runner->client);

    model_lock(runner->model);
    if (status)
        model_say(runner->model, status, "%s", client_error(runner->client)->message);
    else
        model_say(runner->model, status, "%s: %s", sql, notice ? notice : "done");
    model_unlock(runner->model);
}

static void complete(struct runner *runner, const char *text)
{
    struct query *query = &runner->model->query;
    struct completions found = { 0 };

    if (*text != '.')
        find_completions(runner->client, text, &found);
    model_lock(runner->model);
    text_list_free(&query->completions.words);
    query->completions = found;
    query->has_completions = true;
    model_unlock(runner->model);
}

static void do_job(struct runner *runner, enum job_kind job, const char *text)
{
    static void (*const handlers[])(struct runner *, const char *) = {
        [JOB_RUN] = run_statements, [JOB_PLAN] = show_plan,     [JOB_PRAGMA] = run_pragma,
        [JOB_COMPLETE] = complete,  [JOB_EXPORT] = export_rows,
    };
    struct ss_error error;

    if (runner->model->target.is_served && client_is_lost(runner->client) && job != JOB_EXPORT)
        reconnect(runner, &error);
    handlers[job](runner, text);
}

/* With the lock, which it lets go meanwhile. False if there is nothing to do. */
static bool take_turn(struct runner *runner)
{
    struct model *model = runner->model;
    struct query *query = &model->query;
    enum job_kind job = query->job;
    bool was_in_transaction = client_state(runner->client)->in_transaction;
    bool checks = runner->doubts != model->contact.doubts, loads_schema = query->wants_schema;
    bool fetches = runner->open && query->rows_wanted > query->rows.count;
    bool releases = runner->open && seconds_now() >= runner->fetched_at + OPEN_ROWS_SECONDS;

    if (!job && !checks && !fetches && !loads_schema && !releases)
        return false;
    runner->doubts = model->contact.doubts;
    query->wants_schema &= job || checks || fetches;
    if (fetches && !job)
        query->busy_since = seconds_now();
    model_publish(model);
    if (checks)
        check_session(runner);
    if (job)
        do_job(runner, job, query->job_text);
    else if (fetches && runner->open)
        fetch_more(runner);
    else if (loads_schema && !checks)
        load_schema(runner);
    else if (releases)
        release_rows(runner);
    runner->has_lost_transaction |=
        job != JOB_RUN && was_in_transaction && !client_state(runner->client)->in_transaction;
    model_lock(model);
    if (job) {
        free(query->job_text);
        query->job_text = NULL;
        query->job = JOB_NONE;
    }
    if (!query->job) {
        query->busy_since = 0;
        query->is_cancelled = false;
    }
    query->in_transaction = client_state(runner->client)->in_transaction;
    contact_note_failure(model, client_error(runner->client));
    model_publish(model);
    model_lock(model);
    return true;
}

void *runner_run(void *argument)
{
    struct runner *runner = argument;
    struct model *model = runner->model;

    model_lock(model);
    while (!model->is_quitting)
        if (!take_turn(runner))
            model_wait(model, (runner->open ? runner->fetched_at : seconds_now()) + OPEN_ROWS_SECONDS);
    model_unlock(model);
    release_rows(runner);
    return NULL;
}
