/* workload.h: the load generators. They are compiled into the host for `native` and into the benchmark image
 * for every other engine, and so run beside the database that they load, as in the STANlite paper. */
#pragma once

#include <stddef.h>

#include <sqlite3.h>

#include "bench/workload/oltp.h"

enum {
    MICRO_SELECTS = 10
};

enum workload_step {
    STEP_NOTHING,
    STEP_COUNT_BYTES,   /* answers the database's size */
    STEP_MICRO_LOAD,    /* `size` is that of the database to make, in bytes */
    STEP_MICRO_SELECT,  /* answers a digest of the rows chosen */
    STEP_SPEEDTEST1,    /* `size` is its --size; answers its verification hash */
    STEP_OLTP_LOAD,     /* `size` is from oltp_step_size */
    STEP_OLTP_TRANSACT, /* answers its kind */
    STEP_OLTP_CHECK,    /* answers the digest */
    STEP_OLTP_END,      /* before the database is closed */
};

/* Where a step leaves its answer, or its error. */
struct answer {
    char *text;
    size_t capacity;
};

ss_status workload_run(sqlite3 *db, enum workload_step step, uint64_t size, struct answer answer);
/* SQLite with every page in its heap, temporary ones too: `native` on the host, `vanilla` in the enclave. */
int workload_open_unpaged(sqlite3 **db);

uint64_t oltp_step_size(enum oltp_id id, struct scale scale);
ss_status oltp_step(sqlite3 *db, enum workload_step step, uint64_t size, struct answer answer);
int micro_load(sqlite3 *db, uint64_t database_bytes);
int micro_select(sqlite3 *db, struct answer answer);
ss_status speedtest1_run_on(sqlite3 *db, uint64_t size, struct answer answer);
