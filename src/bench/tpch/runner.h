/* runner.h (untrusted): loads TPC-H's data into any engine, and times the queries on it. The SQLCipher peer
 * is linked with this too. */
#pragma once

#include "bench/engine.h"
#include "bench/workload/tpch.h"

struct tpch_runner {
    ss_status (*obey)(void *context, struct tpch_order order, struct answer answer);
    void *context;
    double (*now)(void); /* in seconds */
};

struct tpch_pass {
    double seconds[TPCH_QUERIES];
    char answers[TPCH_QUERIES][ANSWER_MAX];
};

struct tpch_job {
    const char *path; /* of the database */
    uint64_t cache_bytes;
    const char *data; /* a folder with a .tbl file for each table */
};

ss_status tpch_load(struct tpch_runner runner, const char *data, struct ss_error *error);
ss_status tpch_run_queries(struct tpch_runner runner, struct tpch_pass *pass, struct ss_error *error);
/* These run the queries, or load if `pass` is NULL. */
ss_status tpch_visit(struct tpch_runner runner, const struct tpch_job *job, struct tpch_pass *pass,
                     struct ss_error *error);
ss_status plain_tpch(const struct tpch_job *job, const char *pragmas, struct tpch_pass *pass,
                     struct ss_error *error);
