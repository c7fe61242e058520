/* workload.h: the load generators. They are compiled into the host for `native` and into the benchmark image
 * for every other engine, and so run beside the database that they load, as in the STANlite paper. */
#pragma once

#include <stddef.h>

#include <sqlite3.h>

#include "bench/workload/oltp.h"

enum {
    MICRO_SELECTS = 10,
    MICRO_ROW_BYTES = 1024,
    SPEEDTEST1_LINES_MAX = 40,
    BUFFER_FILL_BYTES = 512 << 20 /* in as many whole passes as fit, and at least one */
};

#define MICRO_SELECT "SELECT * FROM stest ORDER BY random() LIMIT 1"

enum workload_step {
    STEP_NOTHING,
    STEP_COUNT_BYTES,     /* answers the database's size */
    STEP_MICRO_LOAD,      /* `size` is that of the database to make, in bytes */
    STEP_MICRO_SELECT,    /* answers a digest of the rows chosen */
    STEP_SPEEDTEST1,      /* `size` is its --size; answers its verification hash */
    STEP_OLTP_LOAD,       /* `size` is from oltp_step_size */
    STEP_OLTP_TRANSACT,   /* answers its kind */
    STEP_OLTP_CHECK,      /* answers the digest */
    STEP_OLTP_END,        /* before the database is closed */
    STEP_SPEEDTEST1_LINE, /* answers the line of that index which the last run printed */
    STEP_BUFFER_ALLOCATE, /* `size` is in bytes */
    STEP_BUFFER_FILL,     /* answers its first byte and its last */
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
uint64_t micro_row_count(uint64_t database_bytes);
void micro_row_body(uint64_t id, char body[MICRO_ROW_BYTES]);
void micro_load_through(struct port *port, uint64_t database_bytes);
ss_status micro_load(sqlite3 *db, uint64_t database_bytes, struct answer answer);
int micro_select(sqlite3 *db, struct answer answer);
ss_status speedtest1_run_on(sqlite3 *db, uint64_t size, struct answer answer);
void speedtest1_line(uint64_t index, struct answer answer);
uint64_t buffer_passes(uint64_t size);
int buffer_allocate(sqlite3 *db, uint64_t size);
int buffer_fill(sqlite3 *db, struct answer answer);
