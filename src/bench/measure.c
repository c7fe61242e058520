#include "bench/measure.h"

#include <stdlib.h>
#include <string.h>

#include "bench/bare_gcm.h"
#include "bench/steps.h"
#include "shell/progress.h"

/* Native goes first, and its answer and its data's size are what the others are held to. */
static ss_status run_once(const struct suite *suite, unsigned id, struct measurement *result, char *expected,
                          double *seconds, struct ss_error *error)
{
    struct engine engine;
    ss_status status = engine_open(&engine, id, result->warm_size, error);

    if (status || (status = engine_step(&engine, suite->setup, result->size, error)))
        goto out;

    double start = seconds_now();
    status = engine_step(&engine, suite->timed, result->size, error);
    *seconds = seconds_now() - start;
    if (!status && id == ENGINE_NATIVE) {
        memcpy(expected, engine.answer, ANSWER_MAX);
        status = engine_step(&engine, STEP_COUNT_BYTES, 0, error);
        result->database_bytes = strtoull(engine.answer, NULL, 10);
    } else if (!status && strcmp(engine.answer, expected) != 0) {
        status = ss_fail(error, SS_SQL, "%s answered '%s' where native answered '%s'", engine_name(id),
                         engine.answer, expected);
    }
out:
    engine_close(&engine);
    return status;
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
    uint64_t size = bench_case->warm_size ? bench_case->warm_size : database_bytes / bench_case->data_to_warm;

    return size > WARM_SIZE_MIN ? size : WARM_SIZE_MIN;
}

/* Engines take turns within each round, so that a change in the machine's load falls on all alike. */
ss_status measure(const struct plan *plan, const struct bench_case *bench_case, struct measurement *result,
                  struct ss_error *error)
{
    double seconds[ENGINE_COUNT][REPEATS_MAX] = { { 0 } }, floor[REPEATS_MAX] = { 0 };
    char expected[ANSWER_MAX] = "";
    ss_status status = SS_OK;

    *result = (struct measurement){ .size = bench_case->size };
    for (unsigned repeat = 0; repeat < plan->repeats && !status; repeat++) {
        for (unsigned id = 0; id < ENGINE_COUNT && !status; id++) {
            if (!plan->engines[id])
                continue;
            step_begin("%s: round %u of %u, %s", plan->suite->name, repeat + 1, plan->repeats,
                       engine_name(id));
            status = run_once(plan->suite, id, result, expected, &seconds[id][repeat], error);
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
