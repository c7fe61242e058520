/* ecalls.c (trusted, benchmark image only): runs the load generators on one database (edl/bench.edl). The
 * connection is the product's own, guards and all. */
#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "bench/workload/tpch.h"
#include "bench_t.h"
#include "platform/backend.h"
#include "sql/connection.h"
#include "sql/runtime.h"

/* In place of the host's timer, and more often than that while statements are short. */
enum {
    STATEMENTS_A_TICK = 8192
};

static struct lock lock = LOCK_INITIALIZER;
static struct database database;
static struct connection connection;
static sqlite3 *vanilla;
static struct ss_error unsettled; /* why a commit was not made durable; it fails the step */

static ss_status close_engine(struct ss_error *error)
{
    bool log_remains = false;

    oltp_step(NULL, STEP_OLTP_END, 0, (struct answer){ 0 });
    sqlite3_close(vanilla);
    vanilla = NULL;
    connection_close(&connection);

    ss_status status = database_close(&database, &log_remains, error);
    return !status && log_remains ? SS_HOST : status;
}

static ss_status start_afresh(uint64_t warm_size, struct ss_error *error)
{
    static bool started;

    if (!started && sql_runtime_start())
        return explain_no_heap(error);
    started = true;
    close_engine(error);
    unsettled.status = SS_OK;
    if (warm_size > WARM_SIZE_MAX)
        return ss_fail(error, SS_INVALID, "the warm size is out of range");
    return SS_OK;
}

static ss_status open_in_memory(uint32_t mode, uint64_t warm_size, struct ss_error *error)
{
    if (start_afresh(warm_size, error))
        return error->status;
    if (mode >= VME_MODE_COUNT)
        return workload_open_unpaged(&vanilla) ? explain_no_heap(error) : SS_OK;

    ss_status status = database_create(&database, &vme_modes[mode], warm_size, error);
    return status ? status : connection_open(&connection, &database, NULL, error);
}

static void settle(void)
{
    struct ss_error error;

    if (!unsettled.status && database_settle(&database, &error))
        unsettled = error;
}

/* Stands in for a session's wait before it answers. It runs as the next statement starts, because a hook at a
 * statement's end makes SQLite ask the host for the time, twice. */
static int settle_before_statement(unsigned event, void *context, void *statement, void *sql)
{
    static unsigned statements;

    (void)event, (void)context, (void)statement, (void)sql;
    settle();
    if (statements++ % STATEMENTS_A_TICK == 0)
        database_settle_all();
    return 0;
}

/* PURPOSE_CREATE takes only an empty file, so no user's database opens here. */
static ss_status create_under_random_key(const char *path, struct ss_error *error)
{
    struct secret key = { .kind = SLOT_KEY_FILE, .size = SECRET_KEY_BYTES };
    struct database_settings settings = { .mode = vme_default_mode };
    ss_status status = random_bytes(key.bytes, key.size)
                           ? database_open(&database, path, PURPOSE_CREATE, &key, &settings, error)
                           : ss_fail(error, SS_HOST, "there is no randomness for a key");

    OPENSSL_cleanse(&key, sizeof key);
    return status;
}

static ss_status create_file(const char *path, uint64_t warm_size, struct ss_error *error)
{
    if (!path || *path != '/' || strlen(path) >= VFS_PATH_BYTES)
        return ss_fail(error, SS_INVALID, "the file's path is not absolute, or too long");
    if (warm_size < WARM_SIZE_MIN)
        return ss_fail(error, SS_INVALID, "the warm size is too small");
    if (start_afresh(warm_size, error) || create_under_random_key(path, error) ||
        vme_set_warm_size(database.vme, warm_size, error) ||
        connection_open(&connection, &database, NULL, error))
        return error->status;
    sqlite3_trace_v2(connection.db, SQLITE_TRACE_STMT, settle_before_statement, NULL);
    return SS_OK;
}

static ss_status leave(ss_status status, const struct ss_error *error, char *text, size_t capacity)
{
    snprintf(text, capacity, "%s", status ? error->message : "");
    lock_release(&lock);
    return status;
}

uint32_t ecall_bench_open(uint32_t mode, uint64_t warm_size, char *text, size_t capacity)
{
    struct ss_error error;

    if (!text)
        return SS_INVALID;
    lock_acquire(&lock);
    return leave(open_in_memory(mode, warm_size, &error), &error, text, capacity);
}

uint32_t ecall_bench_create_file(const char *path, uint64_t warm_size, char *text, size_t capacity)
{
    struct ss_error error;

    if (!text)
        return SS_INVALID;
    lock_acquire(&lock);
    return leave(create_file(path, warm_size, &error), &error, text, capacity);
}

uint32_t ecall_bench_close(char *text, size_t capacity)
{
    struct ss_error error;

    if (!text)
        return SS_INVALID;
    lock_acquire(&lock);
    return leave(close_engine(&error), &error, text, capacity);
}

uint32_t ecall_bench_step(uint32_t step, uint64_t size, char *text, size_t capacity)
{
    if (!text)
        return SS_INVALID;
    lock_acquire(&lock);
    sqlite3 *db = vanilla ? vanilla : connection.db;
    ss_status status = db ? workload_run(db, step, size, (struct answer){ text, capacity }) : SS_INVALID;
    settle();
    if (unsettled.status)
        return leave(unsettled.status, &unsettled, text, capacity);
    lock_release(&lock);
    return status;
}

uint32_t ecall_bench_tpch(uint32_t step, uint32_t number, const char *lines, char *text, size_t capacity)
{
    if (!lines || !text || !capacity)
        return SS_INVALID;
    lock_acquire(&lock);
    sqlite3 *db = vanilla ? vanilla : connection.db;
    ss_status status =
        db ? tpch_obey_on(db, (struct tpch_order){ step, number, lines }, (struct answer){ text, capacity })
           : SS_INVALID;
    lock_release(&lock);
    return status;
}
