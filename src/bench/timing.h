/* timing.h (untrusted): the clock, and what the rounds of a benchmark come to. */
#pragma once

#include <stddef.h>

enum {
    REPEATS_MAX = 99
};

struct spread {
    double median, fastest, slowest;
};

double seconds_now(void);
void sleep_for(double seconds);

void sort_seconds(double *seconds, size_t count);
struct spread spread_of(const double *seconds, size_t rounds);
/* Of `amount` a second. Its ends keep their names, so `fastest` is the greater. */
struct spread rate_of(double amount, struct spread seconds);
/* The median of each round's own ratio, which a change of load between rounds leaves alone. */
double median_ratio(const double *seconds, const double *base, size_t rounds);
