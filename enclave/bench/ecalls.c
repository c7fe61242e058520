/* ecalls.c (trusted, benchmark image only): runs the load generators on one database (edl/bench.edl). The
 * connection is the product's own, guards and all. */
#include <stdio.h>

#include "bench/workload/workload.h"
#include "bench_t.h"
#include "platform/backend.h"
#include "sql/connection.h"
#include "sql/runtime.h"

static struct lock lock = LOCK_INITIALIZER;
static struct database database;
static struct connection connection;
static sqlite3 *vanilla;

static ss_status open_engine(uint32_t mode, uint64_t warm_size, struct ss_error *error)
{
    static const uint64_t never_cancelled;
    static bool started;

    if (!started && sql_runtime_start())
        return explain_no_heap(error);
    started = true;
    connection_close(&connection);
    database_destroy(&database);
    sqlite3_close(vanilla);
    vanilla = NULL;
    if (warm_size > WARM_SIZE_MAX)
        return ss_fail(error, SS_INVALID, "the warm size is out of range");
    if (mode >= VME_MODE_COUNT)
        return workload_open_unpaged(&vanilla) ? explain_no_heap(error) : SS_OK;

    ss_status status = database_create(&database, &vme_modes[mode], warm_size, error);
    return status ? status : connection_open(&connection, &database, &never_cancelled, error);
}

uint32_t ecall_bench_open(uint32_t mode, uint64_t warm_size, char *text, size_t capacity)
{
    struct ss_error error;

    if (!text)
        return SS_INVALID;
    lock_acquire(&lock);
    ss_status status = open_engine(mode, warm_size, &error);
    lock_release(&lock);
    snprintf(text, capacity, "%s", status ? error.message : "");
    return status;
}

uint32_t ecall_bench_step(uint32_t step, uint64_t size, char *text, size_t capacity)
{
    lock_acquire(&lock);
    sqlite3 *db = vanilla ? vanilla : connection.db;
    ss_status status =
        db && text ? workload_run(db, step, size, (struct answer){ text, capacity }) : SS_INVALID;
    lock_release(&lock);
    return status;
}
