#include "bench/timing.h"

#include <stdlib.h>
#include <string.h>

#include "link/clock.h"

static const unsigned percentiles[PERCENTILES] = { 50, 95, 99 };
const char *const percentile_keys[PERCENTILES] = { "p50_seconds", "p95_seconds", "p99_seconds" };

double seconds_now(void)
{
    return (double)clock_now() / SECOND;
}

void sleep_for(double seconds)
{
    struct timespec time = timespec_of((uint64_t)(seconds * SECOND));

    nanosleep(&time, NULL);
}

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void sort_seconds(double *seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, compare_seconds);
}

void take_percentiles(double *latencies, size_t count, double found[PERCENTILES][REPEATS_MAX], size_t round)
{
    sort_seconds(latencies, count);
    for (size_t i = 0; i < PERCENTILES; i++)
        found[i][round] = latencies[(count * percentiles[i] + 99) / 100 - 1];
}

struct spread spread_of(const double *seconds, size_t rounds)
{
    double sorted[REPEATS_MAX];

    memcpy(sorted, seconds, rounds * sizeof *sorted);
    sort_seconds(sorted, rounds);
    return (struct spread){ .median = (sorted[(rounds - 1) / 2] + sorted[rounds / 2]) / 2,
                            .fastest = sorted[0],
                            .slowest = sorted[rounds - 1] };
}

struct spread rate_of(double amount, struct spread seconds)
{
    return (struct spread){ amount / seconds.median, amount / seconds.fastest, amount / seconds.slowest };
}

double median_ratio(const double *seconds, const double *base, size_t rounds)
{
    double ratios[REPEATS_MAX];

    for (size_t i = 0; i < rounds; i++)
        ratios[i] = seconds[i] / base[i];
    return spread_of(ratios, rounds).median;
}
