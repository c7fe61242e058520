/* heat.h (untrusted): one store under one workload, over one transport, with values of one size. */
#pragma once

#include "bench/server/station.h"
#include "bench/ycsb/dataset.h"

struct heat {
    enum ycsb_engine engine;
    enum ycsb_part workload;
    const char *transport, *url;
    unsigned size;
    const struct station *metered; /* for the part on cost; else NULL */
    struct dataset *dataset;

    uint64_t reads, updates; /* of all rounds */
    double seconds;
    /* By round. The last two are an operation's seconds, if it is metered. */
    double per_second[REPEATS_MAX], latencies[PERCENTILES][REPEATS_MAX];
    double in_enclave[REPEATS_MAX], in_server[REPEATS_MAX];
};

/* Connects the clients, warms up, and times them. */
ss_status heat_run(struct heat *heat, const struct ycsb_plan *plan, unsigned round, struct ss_error *error);
