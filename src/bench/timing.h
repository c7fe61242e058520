/* timing.h (untrusted): the clock, and what the rounds of a benchmark come to. */
#pragma once

#include <stddef.h>

enum {
    REPEATS_MAX = 99,
    PERCENTILES = 3
};

/* As a report names them. */
extern const char *const percentile_keys[PERCENTILES];

struct spread {
    double median, fastest, slowest;
};

double seconds_now(void);
void sleep_for(double seconds);

/* Sorts the latencies, of which there must be one, and stores a round's percentiles. */
void take_percentiles(double *latencies, size_t count, double found[PERCENTILES][REPEATS_MAX], size_t round);
struct spread spread_of(const double *seconds, size_t rounds);
/* Of `amount` a second. Its ends keep their names, so `fastest` is the greater. */
struct spread rate_of(double amount, struct spread seconds);
/* The median of each round's own ratio, which a change of load between rounds leaves alone. */
double median_ratio(const double *seconds, const double *base, size_t rounds);
