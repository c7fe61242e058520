#include "bench/measure.h"

#include <stdlib.h>
#include <string.h>

#include "bench/bare_gcm.h"
#include "bench/epc_model.h"
#include "bench/memory/remote.h"
#include "bench/oltp/oltp.h"
#include "bench/steps.h"
#include "console/progress.h"

bool plan_has_server(const struct plan *plan)
{
    return plan->transport != oltp_transports[0];
}

uint64_t plan_largest_size(const struct plan *plan)
{
    const struct bench_case *last = plan->cases;

    while (last[1].size)
        last++;
    return last->size;
}

static ss_status run_beside(const struct suite *suite, struct turn *turn, struct breakdown *breakdown,
                            struct ss_error *error)
{
    struct engine engine;
    ss_status status = engine_open(&engine, turn->engine, turn->warm_size, error);

    if (status || (status = engine_step(&engine, suite->setup, turn->size, error)))
        goto out;

    uint64_t faults = epc_model_faults();
    double start = epc_model_seconds_now();

    status = engine_step(&engine, suite->timed, turn->size, error);
    turn->seconds = epc_model_seconds_now() - start;
    turn->faults = epc_model_faults() - faults;
    memcpy(turn->answer, engine.answer, ANSWER_MAX);
    if (!status && suite->timed == STEP_SPEEDTEST1)
        status = breakdown_collect(breakdown, &engine, turn->round, error);
    if (!status && turn->engine == ENGINE_NATIVE) {
        status = engine_step(&engine, STEP_COUNT_BYTES, 0, error);
        turn->database_bytes = strtoull(engine.answer, NULL, 10);
    }
out:
    engine_close(&engine);
    return status;
}

/* Native goes first, and its answer and its data's size are what the others are held to. */
static ss_status run_once(const struct plan *plan, struct turn *turn, struct measurement *result,
                          char *expected, struct ss_error *error)
{
    if (plan_has_server(plan) ? micro_through_server(plan, turn, error)
                              : run_beside(plan->suite, turn, &result->breakdown, error))
        return error->status;
    if (turn->engine == ENGINE_NATIVE) {
        memcpy(expected, turn->answer, ANSWER_MAX);
        result->database_bytes = turn->database_bytes;
    }
    if (strcmp(turn->answer, expected) != 0)
        return ss_fail(error, SS_SQL, "%s answered '%s' where native answered '%s'",
                       engine_name(turn->engine), turn->answer, expected);
    return SS_OK;
}

static ss_status time_bare_gcm(const struct suite *suite, const struct measurement *result, double *seconds,
                               struct ss_error *error)
{
    uint64_t cold =
        result->database_bytes > result->warm_size ? result->database_bytes - result->warm_size : 0;
    double start = seconds_now();

    if (cold && !bare_gcm_open(cold * suite->full_scans))
        return ss_fail(error, SS_HOST, "OpenSSL's AES-256-GCM failed");
    *seconds = cold ? seconds_now() - start : 0;
    return SS_OK;
}

static uint64_t warm_size_for(const struct bench_case *bench_case, uint64_t database_bytes)
{
    uint64_t size = bench_case->warm_size || !bench_case->data_to_warm
                        ? bench_case->warm_size
                        : database_bytes / bench_case->data_to_warm;

    return size > WARM_SIZE_MIN ? size : WARM_SIZE_MIN;
}

/* Engines take turns within each round, so that a change in the machine's load falls on all alike. */
ss_status measure(const struct plan *plan, const struct bench_case *bench_case, struct measurement *result,
                  struct ss_error *error)
{
    double seconds[ENGINE_COUNT][REPEATS_MAX] = { { 0 } }, floor[REPEATS_MAX] = { 0 };
    char expected[ANSWER_MAX] = "";
    ss_status status = SS_OK;

    memset(result, 0, sizeof *result);
    result->size = bench_case->size;
    for (unsigned repeat = 0; repeat < plan->repeats && !status; repeat++) {
        for (unsigned id = 0; id < ENGINE_COUNT && !status; id++) {
            struct turn turn = {
                .engine = id, .round = repeat, .size = result->size, .warm_size = result->warm_size
            };

            if (!plan->engines[id])
                continue;
            step_begin("%s: round %u of %u, %s", plan->suite->name, repeat + 1, plan->repeats,
                       engine_name(id));
            status = run_once(plan, &turn, result, expected, error);
            seconds[id][repeat] = turn.seconds;
            result->faults[id][repeat] = (double)turn.faults;
            result->warm_size = warm_size_for(bench_case, result->database_bytes);
        }
        if (!status && plan->suite->full_scans)
            status = time_bare_gcm(plan->suite, result, &floor[repeat], error);
        floor[repeat] += seconds[ENGINE_NATIVE][repeat];
    }
    progress_clear();
    for (unsigned id = 0; id < ENGINE_COUNT && !status; id++)
        result->engines[id] =
            (struct timing){ spread_of(seconds[id], plan->repeats),
                             median_ratio(seconds[id], seconds[ENGINE_NATIVE], plan->repeats),
                             median_ratio(seconds[id], floor, plan->repeats) };
    if (!status && plan->suite->full_scans)
        result->floor_seconds = spread_of(floor, plan->repeats).median;
    return status;
}
