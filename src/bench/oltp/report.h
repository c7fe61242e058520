/* report.h (untrusted): what a transactional suite reports. */
#pragma once

#include "bench/oltp/oltp.h"

/* By round. */
struct oltp_standing {
    double seconds[REPEATS_MAX], faults[REPEATS_MAX], new_orders_a_minute[REPEATS_MAX],
        latencies[PERCENTILES][REPEATS_MAX];
};

struct oltp_outcome {
    uint64_t database_bytes, warm_size;
    char postgres_version[16];
    struct oltp_standing standings[OLTP_ENGINES];
};

void oltp_report(struct report *report, const struct oltp_plan *plan, const struct oltp_outcome *outcome);
