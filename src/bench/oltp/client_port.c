/* client_port.c (untrusted): a port over the usual client, to sqlshield or to the baseline. */
#include <stdlib.h>
#include <string.h>

#include "bench/oltp/ports.h"

struct client_port {
    struct port port;
    struct client *client;
    struct statement *statements[PORT_STATEMENTS_MAX];
    struct found *pending[PENDING_MAX];
    size_t pending_count;
};

static bool has_failed(struct client_port *own, ss_status status)
{
    if (status && !own->port.error.status)
        own->port.error = *client_error(own->client);
    return own->port.error.status;
}

static void receive_all(struct port *port)
{
    struct client_port *own = (struct client_port *)port;
    struct statement *statement = NULL;
    const struct value *row = NULL;

    for (size_t i = 0; i < own->pending_count && !has_failed(own, client_receive(own->client, &statement));
         i++)
        while (!has_failed(own, statement_next(statement, &row)) && row)
            for (size_t column = 0; column < statement_info(statement)->column_count; column++)
                found_add(own->pending[i], column, &row[column]);
    own->pending_count = 0;
}

static void prepare(struct port *port, size_t index, const char *sql, const struct value *values,
                    size_t count)
{
    struct client_port *own = (struct client_port *)port;

    (void)values, (void)count;
    if (!port_sync(port))
        has_failed(own, client_prepare(own->client, sql, strlen(sql), &own->statements[index], NULL));
}

static void send_ahead(struct port *port, size_t index, const struct value *values, size_t count,
                       struct found *found)
{
    struct client_port *own = (struct client_port *)port;

    if (own->pending_count == PENDING_MAX)
        receive_all(port);
    if (!has_failed(own, statement_send(own->statements[index], values, count, false)))
        own->pending[own->pending_count++] = found;
}

static void hang_up(struct port *port)
{
    struct client_port *own = (struct client_port *)port;

    for (size_t i = 0; i < port->statement_count; i++)
        statement_close(own->statements[i]);
    client_close(own->client);
    free(own);
}

ss_status client_port_open(struct client *client, struct port **port, struct ss_error *error)
{
    struct client_port *own = calloc(1, sizeof *own);

    if (!own) {
        client_close(client);
        return ss_fail(error, SS_NOMEM, "out of memory");
    }
    own->port =
        (struct port){ .send = send_ahead, .prepare = prepare, .sync = receive_all, .close = hang_up };
    own->client = client;
    *port = &own->port;
    return SS_OK;
}
