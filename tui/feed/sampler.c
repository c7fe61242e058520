#include "tui/feed/sampler.h"

#include <string.h>

#include "bench/timing.h"
#include "tui/feed/contact.h"

#define TICK_SECONDS (SAMPLE_SECONDS / 2)
#define RETRY_SECONDS 1.0

static void note_loss(struct sampler *sampler, enum reach reach, const struct ss_error *cause)
{
    struct contact *contact = &sampler->model->contact;

    model_lock(sampler->model);
    if (contact->reach != REACH_REFUSED) {
        contact->reach = reach;
        contact->cause = *cause;
        contact_note_failure(sampler->model, cause);
    }
    rows_free(&sampler->model->sessions.rows);
    model_publish(sampler->model);
    sampler->figures_at = sampler->sessions_at = 0;
    sampler->retry_at = seconds_now() + RETRY_SECONDS;
}

/* A server that has refused this user, or is not the one that it was, is not tried again. */
static void connect_again(struct sampler *sampler)
{
    struct model *model = sampler->model;
    struct client *client = NULL;
    struct ss_error error;

    if (contact_again(&model->target, &client, &error)) {
        note_loss(sampler, error.status == SS_REFUSED ? REACH_REFUSED : REACH_LOST, &error);
        return;
    }
    model_lock(model);
    if (model->contact.reach == REACH_LOST) {
        model->contact.reach = REACH_OPEN;
        model->contact.doubts++;
    }
    model->contact.server = *client_server(client);
    model->sessions.own[1] = (int64_t)client_server(client)->session_id;
    model_wish(model);
    model_publish(model);
    probe_connect(sampler->probe, client);
}

static void sample_database(struct sampler *sampler, bool wants_pages, bool wants_sessions)
{
    struct ss_error error;

    if (sampler->ticks % 2 == 0 && sample_figures(sampler, &error)) {
        if (error.status == SS_VIOLATION || probe_is_lost(sampler->probe))
            note_loss(sampler, REACH_LOST, &error);
        return;
    }
    if (wants_pages)
        sample_pages(sampler);
    if (sampler->probe->remote && sampler->ticks % 4 == 0)
        look_for_runner(sampler);
    if (!wants_sessions)
        sampler->sessions_at = 0;
    else if (sampler->ticks % 4 == 0 || !sampler->sessions_at)
        sample_sessions(sampler);
}

/* With the lock, which it lets go meanwhile. */
static void tick(struct sampler *sampler)
{
    struct model *model = sampler->model;
    bool wants_pages = model->memory.wants_pages, is_served = model->target.is_served;
    bool wants_sessions = is_served && model->sessions.is_wanted,
         is_refused = model->contact.reach == REACH_REFUSED;
    int64_t to_end = model->sessions.to_end;

    model->sessions.to_end = 0;
    model->contact.asked_at = seconds_now();
    if (!wants_pages) {
        rows_free(&model->memory.pages);
        memset(model->memory.heat, 0, sizeof model->memory.heat);
    }
    model_unlock(model);
    if (is_served && !is_refused && seconds_now() >= sampler->retry_at && !sampler->probe->remote)
        connect_again(sampler);
    if (to_end)
        end_session(sampler, to_end);
    if (sampler->probe->local || (sampler->probe->remote && !is_refused))
        sample_database(sampler, wants_pages, wants_sessions);
    if (is_served && sampler->retry_at > seconds_now())
        probe_connect(sampler->probe, NULL);
    if (model->target.name && seconds_now() >= sampler->log_due)
        sample_violations(sampler);
    sampler->ticks++;
    model_lock(model);
    model->contact.asked_at = 0;
}

void *sampler_run(void *argument)
{
    struct sampler *sampler = argument;
    struct model *model = sampler->model;

    model_lock(model);
    while (!model->is_quitting) {
        double due = seconds_now() + TICK_SECONDS;

        tick(sampler);
        while (!model->is_quitting && seconds_now() < due)
            model_wait(model, due);
    }
    model_unlock(model);
    probe_connect(sampler->probe, NULL);
    return NULL;
}
