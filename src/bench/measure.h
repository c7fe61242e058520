/* measure.h (untrusted): times one case on the chosen engines, and checks their answers against native's. */
#pragma once

#include "bench/memory/breakdown.h"
#include "bench/suite.h"

struct plan {
    const struct suite *suite;
    bool engines[ENGINE_COUNT]; /* native is always among them */
    unsigned repeats;
    struct bench_case cases[CASES_MAX + 1]; /* of rising sizes */
    bool shows_breakdown;
    const char *transport; /* one of oltp_transports */
    const char *rdma_address, *folder;
};

bool plan_has_server(const struct plan *plan);
uint64_t plan_largest_size(const struct plan *plan);

/* One engine, once. */
struct turn {
    unsigned engine, round;
    uint64_t size, warm_size;
    /* What it leaves. */
    double seconds;
    uint64_t faults;         /* of the EPC model */
    uint64_t database_bytes; /* native's */
    char answer[ANSWER_MAX];
};

struct timing {
    struct spread seconds;
    double to_native, to_floor; /* medians of each round's own ratio */
};

struct measurement {
    uint64_t size, warm_size, database_bytes;
    struct timing engines[ENGINE_COUNT];
    double faults[ENGINE_COUNT][REPEATS_MAX];
    /* Native's time plus bare AES-GCM for the pages that do not fit; 0 unless the suite only scans. */
    double floor_seconds;
    struct breakdown breakdown; /* empty unless the suite is speedtest1 */
};

ss_status measure(const struct plan *plan, const struct bench_case *bench_case, struct measurement *result,
                  struct ss_error *error);
