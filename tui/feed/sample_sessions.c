/* sample_sessions.c (untrusted): a server's sessions, and their rates. */
#include <inttypes.h>

#include "bench/timing.h"
#include "tui/feed/sampler.h"

static struct value real_value(double real)
{
    return (struct value){ .type = VALUE_REAL, .real = real };
}

static double growth(const struct value *row, const struct rows *before, size_t earlier,
                     enum session_column column)
{
    return (row[column].type == VALUE_INTEGER ? (double)row[column].integer : 0) -
           (double)rows_integer(before, earlier, column);
}

/* Both tables are in order of id. A session that is new has made all its requests since. Returns the sum of
 * the rates. */
static double add_rates(struct rows *rated, const struct rows *now, const struct rows *before, double seconds)
{
    double total = 0;

    for (size_t i = 0, earlier = 0; i < now->count; i++) {
        struct value row[SESSION_COLUMNS];
        int64_t id = rows_integer(now, i, SESSION_ID);

        for (size_t column = 0; column < SESSION_COLUMNS; column++)
            row[column] = rows_at(now, i, column);
        while (earlier < before->count && rows_integer(before, earlier, SESSION_ID) < id)
            earlier++;

        size_t same = rows_integer(before, earlier, SESSION_ID) == id ? earlier : before->count;
        double requests = growth(row, before, same, SESSION_REQUESTS);

        if (seconds > 0)
            total += (row[SESSION_RATE] = real_value(requests / seconds)).real;
        if (seconds > 0 && requests > 0)
            row[SESSION_LATENCY] =
                real_value(growth(row, before, same, SESSION_MILLISECONDS) / 1000 / requests);
        rows_add(rated, row);
    }
    return total;
}

void sample_sessions(struct sampler *sampler)
{
    struct sessions *sessions = &sampler->model->sessions;
    struct rows listed = { 0 }, rated = { .columns = SESSION_COLUMNS };
    struct ss_error error;
    ss_status status =
        probe_query(sampler->probe,
                    "SELECT id, user, role, transport, peer, since, state, requests, milliseconds "
                    "FROM sqlshield_sessions ORDER BY id",
                    &listed, &error);
    double now = seconds_now(), seconds = sampler->sessions_at ? now - sampler->sessions_at : 0;

    model_lock(sampler->model);

    double total = add_rates(&rated, &listed, &sessions->rows, seconds);

    if (seconds > 0)
        history_add(&sessions->requests, total);
    else
        sessions->requests.count = 0;
    if (status)
        model_say(sampler->model, status, "%s", error.message);
    rows_replace(&sessions->rows, &rated);
    model_publish(sampler->model);
    sampler->sessions_at = now;
    rows_free(&listed);
}

/* The server ends a transaction that is idle for too long. A request from the runner itself would prevent
 * that. */
void look_for_runner(struct sampler *sampler)
{
    struct model *model = sampler->model;
    struct rows found = { 0 };
    struct ss_error error;
    char sql[80];

    model_lock(model);

    bool holds_any =
        !model->query.busy_since && (model->query.in_transaction || model->query.rest == ROWS_MORE);

    snprintf(sql, sizeof sql, "SELECT 1 FROM sqlshield_sessions WHERE id = %" PRId64, model->sessions.own[0]);
    model_unlock(model);
    if (holds_any && !probe_query(sampler->probe, sql, &found, &error) && !found.count) {
        model_lock(model);
        model->contact.doubts++;
        model_wish(model);
        model_unlock(model);
    }
    rows_free(&found);
}

/* Not on the runner's connection, whose statement may be waiting for that very session. */
void end_session(struct sampler *sampler, int64_t id)
{
    struct rows answer = { 0 };
    struct ss_error error;
    char sql[64];

    snprintf(sql, sizeof sql, "SELECT sqlshield_end_session(%" PRId64 ")", id);

    ss_status status = probe_query(sampler->probe, sql, &answer, &error);

    model_lock(sampler->model);
    if (status)
        model_say(sampler->model, status, "%s", error.message);
    else
        model_say(sampler->model, SS_OK, "Session %" PRId64 " %s.", id,
                  rows_integer(&answer, 0, 0) ? "has been ended" : "had ended already");
    model_unlock(sampler->model);
    rows_free(&answer);
}
