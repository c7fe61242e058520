/* caller_postgres.c (untrusted): callers of PostgreSQL. */
#include <arpa/inet.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/libpq.h"
#include "bench/server/caller.h"

struct postgres_caller {
    struct caller caller;
    void *connection, *result;
    bool has_prepared;
};

static ss_status keep_result(struct postgres_caller *caller, void *result, struct ss_error *error)
{
    pq.clear(caller->result);
    caller->result = result;
    return !result || *pq.result_message(result) ? postgres_fail(pq.message(caller->connection), error)
                                                 : SS_OK;
}

static ss_status run(struct caller *base, const char *sql, struct ss_error *error)
{
    struct postgres_caller *caller = (struct postgres_caller *)base;

    return keep_result(caller, pq.execute(caller->connection, sql), error);
}

/* It fails rather than replace a table that is there. */
static ss_status load(struct caller *caller, unsigned rows, struct ss_error *error)
{
    char sql[512];

    snprintf(sql, sizeof sql,
             "CREATE TABLE " LOOKUP_TABLE "(k integer PRIMARY KEY, v text);"
             "INSERT INTO " LOOKUP_TABLE " SELECT k, lpad(k::text, %d, '0') FROM generate_series(1, %u) AS k",
             VALUE_BYTES, rows);
    return run(caller, sql, error) ? error->status : run(caller, "VACUUM ANALYZE " LOOKUP_TABLE, error);
}

static ss_status look_up(struct caller *base, uint32_t key, const char **value, struct ss_error *error)
{
    static const char sql[] = "SELECT v FROM " LOOKUP_TABLE " WHERE k = $1";
    static const unsigned int4 = 23;
    static const int size = sizeof key, format = PQ_BINARY_FORMAT;
    struct postgres_caller *caller = (struct postgres_caller *)base;
    uint32_t big_endian = htonl(key);
    const char *parameter = (const char *)&big_endian;

    if (!caller->has_prepared &&
        keep_result(caller, pq.prepare(caller->connection, "k", sql, 1, &int4), error))
        return error->status;
    caller->has_prepared = true;
    if (keep_result(
            caller,
            pq.execute_prepared(caller->connection, "k", 1, &parameter, &size, &format, PQ_BINARY_FORMAT),
            error))
        return error->status;
    *value = pq.row_count(caller->result) == 1 ? pq.value(caller->result, 0, 0) : "";
    return SS_OK;
}

static void hang_up(struct caller *base)
{
    struct postgres_caller *caller = (struct postgres_caller *)base;

    pq.clear(caller->result);
    pq.finish(caller->connection);
    free(caller);
}

ss_status caller_open_libpq(const char *url, struct caller **caller, struct ss_error *error)
{
    struct postgres_caller *made = malloc(sizeof *made);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    *made = (struct postgres_caller){ .caller = { run, load, look_up, hang_up } };
    if (url ? postgres_connect_to(url, &made->connection, error)
            : postgres_connect("", &made->connection, error)) {
        free(made);
        return error->status;
    }
    *caller = &made->caller;
    return SS_OK;
}

ss_status caller_open_postgres(const char *url, struct caller **caller, struct ss_error *error)
{
    (void)url;
    return caller_open_libpq(NULL, caller, error);
}

void caller_postgres_version(struct caller *caller, char *version, size_t capacity)
{
    postgres_version(((struct postgres_caller *)caller)->connection, version, capacity);
}
