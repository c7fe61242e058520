/* report.h (untrusted): a transactional suite's outcome on standard output, for people or as JSON. */
#pragma once

#include "bench/oltp/oltp.h"

enum {
    PERCENTILES = 3
};

extern const unsigned percentiles[PERCENTILES];

/* By round. */
struct oltp_standing {
    double seconds[REPEATS_MAX], new_orders_a_minute[REPEATS_MAX], latencies[PERCENTILES][REPEATS_MAX];
};

struct oltp_outcome {
    uint64_t database_bytes, warm_size;
    char postgres_version[16];
    struct oltp_standing standings[OLTP_ENGINES];
};

void oltp_report_table(const struct oltp_plan *plan, const struct oltp_outcome *outcome);
void oltp_report_json(const struct oltp_plan *plan, const struct oltp_outcome *outcome);
