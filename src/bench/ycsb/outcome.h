/* outcome.h (untrusted): what the ycsb suite has found, and how it is reported and judged. */
#pragma once

#include "bench/ycsb/heat.h"
#include "bench/ycsb/redis.h"

enum {
    /* The part on cost has two sizes of its own, and there are two transports at most. */
    YCSB_HEATS_MAX = (YCSB_SIZES_MAX + 2) * YCSB_WORKLOADS * YCSB_ENGINES * 2
};

struct ycsb_outcome {
    char redis_version[REDIS_VERSION_BYTES];
    struct {
        double seconds; /* of the load */
        uint64_t keys, trusted_bytes, pool_bytes;
    } memory;
    size_t heat_count;
    struct heat heats[YCSB_HEATS_MAX];
};

/* report.c */
void ycsb_report_facts(struct report *report, const struct ycsb_plan *plan,
                       const struct ycsb_outcome *outcome);
/* They are all of one size, or all metered. */
void ycsb_report_heats(struct report *report, const struct ycsb_plan *plan,
                       const struct ycsb_outcome *outcome, const struct heat *first, const struct heat *end);
void ycsb_report_memory(struct report *report, const struct ycsb_outcome *outcome);

/* targets.c */
/* The heat with the engine, workload, transport, size and metering of `like`; NULL if there is none. */
const struct heat *ycsb_find_heat(const struct ycsb_outcome *outcome, const struct heat *like);
/* The median of the rounds' ratios to Redis's rate; NAN without Redis. */
double ycsb_rate_to_redis(const struct ycsb_plan *plan, const struct ycsb_outcome *outcome,
                          const struct heat *heat);
void ycsb_report_targets(struct report *report, const struct ycsb_plan *plan,
                         const struct ycsb_outcome *outcome);
