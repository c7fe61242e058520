/* breakdown.h (untrusted): the times of speedtest1's numbered tests, as it prints them: whole milliseconds.
 */
#pragma once

#include "bench/engine.h"
#include "bench/timing.h"

struct numbered_test {
    unsigned number;
    char name[64];
    double seconds[ENGINE_COUNT][REPEATS_MAX];
};

struct breakdown {
    size_t count;
    struct numbered_test tests[SPEEDTEST1_LINES_MAX];
};

/* After the engine has run speedtest1. */
ss_status breakdown_collect(struct breakdown *breakdown, struct engine *engine, unsigned round,
                            struct ss_error *error);
/* NAN if native was ever too quick for the clock. */
double numbered_test_ratio(const struct numbered_test *test, unsigned engine, unsigned rounds);
