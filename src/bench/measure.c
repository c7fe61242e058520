#include "bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bench/bare_gcm.h"

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Leaves the samples, each divided by its `base` if there is one, in `sorted`. */
static double median_of(const double *samples, const double *base, size_t count, double *sorted)
{
    for (size_t i = 0; i < count; i++)
        sorted[i] = base ? samples[i] / base[i] : samples[i];
    qsort(sorted, count, sizeof *sorted, compare_seconds);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static struct timing summarize(const double *seconds, const double *native, const double *floor, size_t count)
{
    double sorted[REPEATS_MAX];
    struct timing timing = { .to_native = median_of(seconds, native, count, sorted) };

    timing.to_floor = median_of(seconds, floor, count, sorted);
    timing.median = median_of(seconds, NULL, count, sorted);
    timing.fastest = sorted[0];
    timing.slowest = sorted[count - 1];
    return timing;
}

/* Native goes first, and its answer and its data's size are what the others are held to. */
static ss_status run_once(const struct suite *suite, unsigned id, struct measurement *result, char *expected,
                          double *seconds, struct ss_error *error)
{
    struct engine engine;
    ss_status status = engine_open(&engine, id, result->warm_size, error);

    if (status || (status = engine_step(&engine, suite->setup, result->size, error)))
        goto out;

    double start = now();
    status = engine_step(&engine, suite->timed, result->size, error);
    *seconds = now() - start;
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
    double start = now();

    if (cold && !bare_gcm_open(cold * suite->full_scans))
        return ss_fail(error, SS_HOST, "OpenSSL's AES-256-GCM failed");
    *seconds = cold ? now() - start : 0;
    return SS_OK;
}

static void show_progress(const struct plan *plan, unsigned repeat, unsigned id)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s: round %u of %u, %s ", plan->suite->name, repeat + 1, plan->repeats,
                engine_name(id));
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
            show_progress(plan, repeat, id);
            status = run_once(plan->suite, id, result, expected, &seconds[id][repeat], error);
            result->warm_size = warm_size_for(bench_case, result->database_bytes);
        }
        if (!status && plan->suite->full_scans)
            status = time_bare_gcm(plan->suite, result, &floor[repeat], error);
        floor[repeat] += seconds[ENGINE_NATIVE][repeat];
    }
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    for (unsigned id = 0; id < ENGINE_COUNT && !status; id++)
        result->engines[id] = summarize(seconds[id], seconds[ENGINE_NATIVE], floor, plan->repeats);
    if (!status && plan->suite->full_scans)
        result->floor_seconds = summarize(floor, floor, floor, plan->repeats).median;
    return status;
}
