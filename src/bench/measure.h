/* measure.h (untrusted): times one case on the chosen engines, and checks their answers against native's. */
#pragma once

#include "bench/suite.h"
#include "bench/timing.h"

struct plan {
    const struct suite *suite;
    bool engines[ENGINE_COUNT]; /* native is always among them */
    unsigned repeats;
};

struct timing {
    struct spread seconds;
    double to_native, to_floor; /* medians of each round's own ratio */
};

struct measurement {
    uint64_t size, warm_size, database_bytes;
    struct timing engines[ENGINE_COUNT];
    /* Native's time plus bare AES-GCM for the pages that do not fit; 0 unless the suite only scans. */
    double floor_seconds;
};

ss_status measure(const struct plan *plan, const struct bench_case *bench_case, struct measurement *result,
                  struct ss_error *error);
