#include "bench/libpq.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct libpq pq;

static ss_status load(struct ss_error *error)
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
        { "PQenterPipelineMode", &pq.enter_pipeline },
        { "PQexitPipelineMode", &pq.exit_pipeline },
        { "PQsendQueryPrepared", &pq.send_prepared },
        { "PQpipelineSync", &pq.sync_pipeline },
        { "PQgetResult", &pq.next_result },
        { "PQresultErrorMessage", &pq.result_message },
        { "PQntuples", &pq.row_count },
        { "PQnfields", &pq.column_count },
        { "PQftype", &pq.column_type },
        { "PQgetvalue", &pq.value },
        { "PQclear", &pq.clear },
    };
    void *library = dlopen("libpq.so.5", RTLD_NOW);

    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;

        if (!function)
            return ss_fail(error, SS_HOST,
                           "cannot use PostgreSQL's client library (%s): install libpq5, 14 or later",
                           dlerror());
        memcpy(functions[i].place, &function, sizeof function);
    }
    return SS_OK;
}

ss_status postgres_fail(const char *message, struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "PostgreSQL failed: %.*s", (int)strcspn(message, "\n"), message);
}

ss_status postgres_connect_to(const char *target, void **connection, struct ss_error *error)
{
    *connection = NULL;
    if (!pq.clear && load(error))
        return error->status;
    if (pq.status(*connection = pq.connect(target)) == 0)
        return SS_OK;
    postgres_fail(pq.message(*connection), error);
    pq.finish(*connection);
    *connection = NULL;
    return error->status;
}

ss_status postgres_connect(const char *settings, void **connection, struct ss_error *error)
{
    const char *host = getenv("PGHOST");
    char all[256];

    *connection = NULL;
    /* libpq ignores sslmode on its default, a Unix socket. */
    if (!host || strchr("/@", *host))
        return ss_fail(error, SS_INVALID,
                       "--postgres needs PGHOST to name a server that speaks TLS over TCP: "
                       "scripts/with-postgres starts one");
    snprintf(all, sizeof all, "sslmode=require gssencmode=disable %s", settings);
    return postgres_connect_to(all, connection, error);
}

void postgres_version(const void *connection, char *version, size_t capacity)
{
    const char *text = pq.parameter(connection, "server_version");

    snprintf(version, capacity, "%.*s", text ? (int)strspn(text, "0123456789.") : 0, text ? text : "");
}
