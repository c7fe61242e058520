/* oltp.h (untrusted): the tpcc and tatp suites. In each round every engine gets a new database, is loaded,
 * runs the same transactions, and is checked. */
#pragma once

#include "bench/measure.h"
#include "bench/output/report.h"
#include "bench/workload/oltp.h"

enum {
    OLTP_POSTGRES = ENGINE_COUNT,
    OLTP_ENGINES
};

struct oltp_plan {
    const struct suite *suite;
    bool engines[OLTP_ENGINES];
    unsigned repeats, clients, transactions, units; /* 0 for the suite's own */
    bool quick, is_durable;
    const char *transport; /* one of oltp_transports */
    const char *rdma_address;
    uint64_t warm_size; /* 0 for an eighth of the data */
    const char *folder;
};

/* The first is no transport at all. It ends with NULL. */
extern const char *const oltp_transports[];

/* Fills in the defaults, and refuses what does not go together. */
ss_status oltp_complete_plan(struct oltp_plan *plan, bool engines_were_chosen, struct ss_error *error);
ss_status oltp_suite_run(struct oltp_plan *plan, struct report *report, struct ss_error *error);

/* For its parts. */

struct oltp_trial {
    const struct oltp_plan *plan;
    unsigned engine;
    uint64_t warm_size;
    /* What it leaves. */
    double *latencies; /* room for each transaction's */
    double seconds;
    uint64_t faults; /* of the EPC model */
    unsigned new_orders;
    uint64_t database_bytes; /* native's, once loaded */
    uint64_t digest;         /* with one client, the same for every engine */
    char postgres_version[16];
};

bool oltp_is_local(const struct oltp_plan *plan);
bool oltp_is_in_memory(const struct oltp_plan *plan);
struct scale oltp_scale(const struct oltp_plan *plan);
const char *oltp_engine_name(unsigned engine);
/* Transactions that run before the clock starts. */
unsigned oltp_warm_up(unsigned transactions);

/* In memory, with the workload inside the enclave. */
ss_status trial_beside(struct oltp_trial *trial, struct ss_error *error);
/* In a file, with a thread for each client. */
ss_status trial_through_ports(struct oltp_trial *trial, struct ss_error *error);
