/* postgres_port.c (untrusted): a port to PostgreSQL, in libpq's pipeline mode. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/libpq.h"
#include "bench/oltp/ports.h"

enum {
    PARAMETERS_MAX = 64,
    /* Types, from pg_type. */
    INT8_OID = 20,
    TEXT_OID = 25,
    FLOAT8_OID = 701
};

struct postgres_port {
    struct port port;
    void *connection;
    char names[PORT_STATEMENTS_MAX][4];
    struct found *pending[PENDING_MAX];
    size_t pending_count;
};

static void check(struct postgres_port *own, bool has_worked)
{
    if (!has_worked && !own->port.error.status)
        postgres_fail(pq.message(own->connection), &own->port.error);
}

static void take_result(struct postgres_port *own, void *result, struct found *found)
{
    check(own, result);
    if (result && *pq.result_message(result) && !own->port.error.status)
        postgres_fail(pq.result_message(result), &own->port.error);
    for (int row = 0; found && result && row < pq.row_count(result); row++)
        for (int column = 0; column < pq.column_count(result); column++) {
            const char *text = pq.value(result, row, column);
            struct value value =
                pq.column_type(result, column) == TEXT_OID ? words(text) : real(strtod(text, NULL));

            found_add(found, (size_t)column, &value);
        }
    pq.clear(result);
}

/* A NULL follows each statement's result, and the sync has a result of its own. */
static void receive_all(struct port *port)
{
    struct postgres_port *own = (struct postgres_port *)port;

    if (!own->pending_count)
        return;
    check(own, pq.sync_pipeline(own->connection));
    for (size_t i = 0; i < own->pending_count && !port->error.status; i++) {
        take_result(own, pq.next_result(own->connection), own->pending[i]);
        pq.clear(pq.next_result(own->connection));
    }
    if (!port->error.status)
        take_result(own, pq.next_result(own->connection), NULL);
    own->pending_count = 0;
}

static void translate(char *sql)
{
    static const char *const only_sqlites[] = { " WITHOUT ROWID", " IMMEDIATE" };

    for (char *mark = sql; (mark = strchr(mark, '?'));)
        *mark = '$';
    for (size_t i = 0; i < COUNT_OF(only_sqlites); i++) {
        char *ending = strstr(sql, only_sqlites[i]);

        if (ending)
            *ending = '\0';
    }
}

static void prepare(struct port *port, size_t index, const char *sql, const struct value *values,
                    size_t count)
{
    struct postgres_port *own = (struct postgres_port *)port;
    unsigned types[PARAMETERS_MAX];
    char translated[2048];

    snprintf(translated, sizeof translated, "%s", sql);
    translate(translated);
    snprintf(own->names[index], sizeof own->names[index], "s%u", (unsigned)index % 100);
    for (size_t i = 0; i < count; i++)
        types[i] = values[i].type == VALUE_INTEGER ? INT8_OID
                   : values[i].type == VALUE_REAL  ? FLOAT8_OID
                                                   : TEXT_OID;
    if (port_sync(port))
        return;
    check(own, pq.exit_pipeline(own->connection));
    take_result(own, pq.prepare(own->connection, own->names[index], translated, (int)count, types), NULL);
    check(own, pq.enter_pipeline(own->connection));
}

static void send_ahead(struct port *port, size_t index, const struct value *values, size_t count,
                       struct found *found)
{
    struct postgres_port *own = (struct postgres_port *)port;
    const char *parameters[PARAMETERS_MAX];
    int sizes[PARAMETERS_MAX], formats[PARAMETERS_MAX];
    uint64_t numbers[PARAMETERS_MAX];

    if (own->pending_count == PENDING_MAX)
        receive_all(port);
    for (size_t i = 0; i < count; i++) {
        bool is_text = values[i].type == VALUE_TEXT;

        numbers[i] = htobe64((uint64_t)values[i].integer); /* or the bits of a real */
        parameters[i] = is_text ? values[i].bytes : (const char *)&numbers[i];
        sizes[i] = (int)(is_text ? values[i].size : sizeof *numbers);
        formats[i] = PQ_BINARY_FORMAT;
    }
    check(own, pq.send_prepared(own->connection, own->names[index], (int)count, parameters, sizes, formats,
                                PQ_TEXT_FORMAT));
    own->pending[own->pending_count++] = found;
}

static void hang_up(struct port *port)
{
    pq.finish(((struct postgres_port *)port)->connection);
    free(port);
}

ss_status postgres_port_open(bool is_durable, char version[16], struct port **port, struct ss_error *error)
{
    struct postgres_port *own = calloc(1, sizeof *own);
    char settings[160];

    if (!own)
        return ss_fail(error, SS_NOMEM, "out of memory");
    snprintf(settings, sizeof settings,
             "options='-c search_path=" POSTGRES_SCHEMA
             " -c client_min_messages=error -c synchronous_commit=%s'",
             is_durable ? "on" : "off");
    if (postgres_connect(settings, &own->connection, error)) {
        free(own);
        return error->status;
    }
    own->port =
        (struct port){ .send = send_ahead, .prepare = prepare, .sync = receive_all, .close = hang_up };
    postgres_version(own->connection, version, 16);
    *port = &own->port;
    return SS_OK;
}

static ss_status run_alone(const char *sql, struct ss_error *error)
{
    struct port *port = NULL;
    char version[16];

    if (postgres_port_open(true, version, &port, error) || !port)
        return error->status;
    port_ask(port, sql);
    *error = port->error;
    port->close(port);
    return error->status;
}

ss_status postgres_create_schema(struct ss_error *error)
{
    return run_alone("CREATE SCHEMA " POSTGRES_SCHEMA, error);
}

void postgres_drop_schema(void)
{
    struct ss_error error;

    if (run_alone("DROP SCHEMA " POSTGRES_SCHEMA " CASCADE", &error))
        fprintf(stderr, "sqlshield bench: the schema " POSTGRES_SCHEMA " is left: %s\n", error.message);
}
