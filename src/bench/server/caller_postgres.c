/* caller_postgres.c (untrusted): callers of PostgreSQL. libpq is loaded when it is asked for, so that
 * sqlshield needs it neither to build nor to run. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/server/caller.h"
#include "common/settings.h"

#define LIBPQ "libpq.so.5"

enum {
    BINARY_FORMAT = 1
};

static struct {
    void *(*connect)(const char *settings);
    int (*status)(const void *connection);
    const char *(*message)(const void *connection);
    const char *(*parameter)(const void *connection, const char *name);
    void (*finish)(void *connection);
    void *(*execute)(void *connection, const char *sql);
    void *(*prepare)(void *connection, const char *name, const char *sql, int count, const unsigned *types);
    void *(*execute_prepared)(void *connection, const char *name, int count, const char *const *values,
                              const int *sizes, const int *formats, int result_format);
    const char *(*result_message)(const void *result);
    int (*row_count)(const void *result);
    const char *(*value)(const void *result, int row, int column);
    void (*clear)(void *result);
} pq;

struct postgres_caller {
    struct caller caller;
    void *connection, *result;
    bool has_prepared;
};

static ss_status load_libpq(struct ss_error *error)
{
    static const struct {
        const char *name;
        void *place;
    } functions[] = {
        { "PQconnectdb", &pq.connect },
        { "PQstatus", &pq.status },
        { "PQerrorMessage", &pq.message },
        { "PQparameterStatus", &pq.parameter },
        { "PQfinish", &pq.finish },
        { "PQexec", &pq.execute },
        { "PQprepare", &pq.prepare },
        { "PQexecPrepared", &pq.execute_prepared },
        { "PQresultErrorMessage", &pq.result_message },
        { "PQntuples", &pq.row_count },
        { "PQgetvalue", &pq.value },
        { "PQclear", &pq.clear },
    };
    void *library = dlopen(LIBPQ, RTLD_NOW);

    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;

        if (!function)
            return ss_fail(error, SS_HOST, "cannot use PostgreSQL's client library (%s): install libpq5",
                           dlerror());
        memcpy(functions[i].place, &function, sizeof function);
    }
    return SS_OK;
}

static ss_status explain(const struct postgres_caller *caller, struct ss_error *error)
{
    const char *message = pq.message(caller->connection);

    return ss_fail(error, SS_HOST, "PostgreSQL failed: %.*s", (int)strcspn(message, "\n"), message);
}

static ss_status keep_result(struct postgres_caller *caller, void *result, struct ss_error *error)
{
    pq.clear(caller->result);
    caller->result = result;
    return !result || *pq.result_message(result) ? explain(caller, error) : SS_OK;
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
    static const int size = sizeof key, format = BINARY_FORMAT;
    struct postgres_caller *caller = (struct postgres_caller *)base;
    uint32_t big_endian = htonl(key);
    const char *parameter = (const char *)&big_endian;

    if (!caller->has_prepared &&
        keep_result(caller, pq.prepare(caller->connection, "k", sql, 0, NULL), error))
        return error->status;
    caller->has_prepared = true;
    if (keep_result(
            caller,
            pq.execute_prepared(caller->connection, "k", 1, &parameter, &size, &format, BINARY_FORMAT),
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

ss_status caller_open_postgres(const char *url, struct caller **caller, struct ss_error *error)
{
    const char *host = getenv("PGHOST");

    (void)url;
    /* libpq ignores sslmode on its default, a Unix socket. */
    if (!host || strchr("/@", *host))
        return ss_fail(error, SS_INVALID,
                       "--postgres needs PGHOST to name a server that speaks TLS over TCP: "
                       "scripts/with-postgres starts one");
    if (!pq.clear && load_libpq(error))
        return error->status;

    struct postgres_caller *made = malloc(sizeof *made);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    *made = (struct postgres_caller){ .caller = { run, load, look_up, hang_up },
                                      .connection = pq.connect("sslmode=require gssencmode=disable") };
    if (pq.status(made->connection) == 0) {
        *caller = &made->caller;
        return SS_OK;
    }
    explain(made, error);
    hang_up(&made->caller);
    return error->status;
}

const char *caller_postgres_version(struct caller *caller)
{
    const char *version = pq.parameter(((struct postgres_caller *)caller)->connection, "server_version");

    return version ? version : "";
}
