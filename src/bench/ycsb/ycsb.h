/* ycsb.h (untrusted): the ycsb suite. Clients read and update random keys of each store in turn. */
#pragma once

#include "bench/output/report.h"

enum {
    YCSB_SIZES_MAX = 12,
    YCSB_KEYS_MAX = 10000000,
    /* The values that the targets speak of. */
    YCSB_SMALL_BYTES = 256,
    YCSB_LARGE_BYTES = 16384
};

/* The workloads come first. */
enum ycsb_part {
    YCSB_A,
    YCSB_B,
    YCSB_C,
    YCSB_U,
    YCSB_COST,
    YCSB_MEMORY,
    YCSB_PARTS,
    YCSB_WORKLOADS = YCSB_COST
};

enum ycsb_engine {
    YCSB_CLIENT_ENCRYPTS,
    YCSB_SERVER_ENCRYPTS,
    YCSB_SQL,
    YCSB_REDIS,
    YCSB_ENGINES
};

extern const char *const ycsb_part_names[YCSB_PARTS], *const ycsb_engine_names[YCSB_ENGINES];
extern const unsigned ycsb_read_percents[YCSB_WORKLOADS];

struct ycsb_plan {
    bool quick, has_redis;
    bool parts[YCSB_PARTS];
    unsigned repeats, clients, keys;
    unsigned memory_keys;
    const char *transports[3]; /* NULL ends the list */
    const char *rdma_address;
    unsigned sizes[YCSB_SIZES_MAX + 1]; /* 0 ends the list */
};

/* Takes --only and --size, either of which may be NULL, and fills in what is still zero. */
ss_status ycsb_complete_plan(struct ycsb_plan *plan, const char *part, char *sizes, struct ss_error *error);
/* Works in a temporary folder inside `folder`, as scratch_enter describes. */
ss_status ycsb_suite_run(const struct ycsb_plan *plan, const char *folder, struct report *report,
                         struct ss_error *error);
