/* suite.h (untrusted): what the benchmarks are. One in memory is a list of cases, each run on every chosen
 * engine.
 */
#pragma once

#include "bench/engine.h"

enum {
    CASES_MAX = 64,
    USUAL_CASES_MAX = 16,
    BENCH_CLIENTS_MAX = 500
};

struct bench_case {
    uint64_t size; /* the workload's own measure; 0 ends the list */
    uint64_t warm_size;
    unsigned
        data_to_warm; /* without a warm size: the data, as native measures it, is this many times larger */
};

/* The STANlite paper's sizes, evenly spaced. */
struct sweep {
    uint64_t first, last, warm_size;
    unsigned count;
};

enum suite_kind {
    SUITE_IN_MEMORY,
    SUITE_EPC,
    SUITE_STORE,
    SUITE_SERVER,
    SUITE_OLTP,
    SUITE_TPCH,
    SUITE_KEEPER,
    SUITE_GRANTS,
    SUITE_YCSB,
    SUITE_PROXY,
    SUITE_KINDS
};

struct suite {
    const char *name;
    const char *summary;
    const char *const *transports; /* to choose from; NULL, or it ends with NULL */
    enum suite_kind kind;
    enum oltp_id oltp;
    bool has_engines; /* to choose from */
    /* The rest are for SUITE_IN_MEMORY and SUITE_EPC. */
    bool size_is_bytes;
    enum workload_step setup, timed;
    unsigned full_scans; /* how often the timed step reads all the data, if that is all that it does */
    struct bench_case full[USUAL_CASES_MAX], quick[USUAL_CASES_MAX];
    struct sweep sweep;
};

/* Ends with one that has no name. */
extern const struct suite suites[];
