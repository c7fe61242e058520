/* rdma.c (untrusted): the server's end of rdma://. The device writes requests straight into a link's ring,
 * and reads replies straight from the other. */
#include "hub/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "link/network.h"
#include "link/rdma_endpoint.h"

/* A client whose machine has died says nothing, so it is probed. */
#define PROBE_TIME (60 * SECOND)

struct rdma_connection {
    struct rdma_endpoint endpoint;
    uint64_t next_probe;
};

static void rdma_close_listener(struct listener *listener)
{
    struct rdma_event_channel *events = listener->rdma->channel;

    rdma_destroy_id(listener->rdma);
    rdma_destroy_event_channel(events);
}

static int listen_on(struct hub *hub, struct sockaddr *address, socklen_t size)
{
    struct rdma_endpoint made = { .events = rdma_open_events() };
    int on = 1;

    (void)size;
    if (network_is_loopback(address)) /* it can be bound, but no RoCE client could reach it */
        return EADDRNOTAVAIL;
    if (!made.events || rdma_create_id(made.events, &made.id, NULL, RDMA_PS_TCP) != 0 ||
        rdma_set_option(made.id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &on, sizeof on) != 0 ||
        rdma_bind_addr(made.id, address) != 0 || rdma_listen(made.id, LINKS_MAX) != 0) {
        int reason = errno;

        endpoint_close(&made);
        return reason;
    }
    *network_port(address) = rdma_get_src_port(made.id);
    return listener_add(
        hub, (struct listener){ .carrier = &RDMA_CARRIER, .file = made.events->fd, .rdma = made.id });
}

static ss_status rdma_carrier_listen(struct hub *hub, struct url *url, struct ss_error *error)
{
    ss_status status = rdma_require_device(url, error);

    return status ? status : listen_on_host(hub, url, listen_on, error);
}

static void close_endpoint(struct hub *hub, struct rdma_endpoint *endpoint)
{
    if (endpoint->events)
        hub_unwatch(hub, endpoint->events->fd);
    if (endpoint->completions)
        hub_unwatch(hub, endpoint->completions->fd);
    endpoint_close(endpoint);
}

/* The connection gets its own channel for events, and so outlives the listener. */
static bool set_up(struct hub *hub, struct connection *connection, struct rdma_endpoint *endpoint)
{
    uint8_t greeting[RDMA_GREETING_BYTES];

    endpoint->events = rdma_open_events();
    if (!endpoint->events || rdma_migrate_id(endpoint->id, endpoint->events) != 0 ||
        endpoint_open(endpoint, &connection->rings->requests, &connection->rings->replies) != 0 ||
        !hub_watch(hub, endpoint->events->fd, EPOLLIN, &connection->watcher) ||
        !hub_watch(hub, endpoint->completions->fd, EPOLLIN, &connection->watcher))
        return false;

    struct rdma_conn_param parameters = endpoint_greet(endpoint, greeting);

    return rdma_accept(endpoint->id, &parameters) == 0;
}

/* Returns why it did not, or 0. */
static uint8_t admit(struct hub *hub, struct rdma_endpoint *endpoint)
{
    struct connection *connection = connection_find(hub, &RDMA_CARRIER);
    char peer[PEER_BYTES] = "";

    if (!connection)
        return RDMA_REFUSAL_FULL;
    connection->rdma = malloc(sizeof *connection->rdma);
    if (!connection->rdma || !set_up(hub, connection, endpoint)) {
        free(connection->rdma);
        return RDMA_REFUSAL_RESOURCES;
    }
    *connection->rdma = (struct rdma_connection){ *endpoint, hub->now + PROBE_TIME };
    network_describe(rdma_get_peer_addr(endpoint->id), peer);
    connection_open(hub, connection, peer);
    return 0;
}

/* librdmacm requires that an id be destroyed once its device has gone. */
static void give_up(struct hub *hub, struct listener *listener)
{
    char address[PEER_BYTES] = "";

    network_describe(rdma_get_local_addr(listener->rdma), address);
    fprintf(stderr, "warning: the device of rdma://%s was removed; restart the server once it is back\n",
            address);
    listener_remove(hub, listener);
}

static void rdma_carrier_accept(struct hub *hub, struct listener *listener)
{
    struct rdma_cm_event *event;

    if (rdma_get_cm_event(listener->rdma->channel, &event) != 0)
        return;

    struct rdma_endpoint endpoint = { .id = event->id };
    bool is_request = event->event == RDMA_CM_EVENT_CONNECT_REQUEST;
    bool is_known = is_request && endpoint_meet(&endpoint, &event->param.conn);
    bool has_lost_device = event->event == RDMA_CM_EVENT_DEVICE_REMOVAL && event->id == listener->rdma;

    rdma_ack_cm_event(event);
    if (has_lost_device)
        give_up(hub, listener);
    if (!is_request)
        return;

    uint8_t refusal = is_known ? admit(hub, &endpoint) : RDMA_REFUSAL_VERSION;

    if (refusal) {
        hub->counts.turned_away++;
        rdma_reject(endpoint.id, &refusal, sizeof refusal);
        close_endpoint(hub, &endpoint);
    }
}

static void rdma_carrier_notify(struct hub *hub, struct watcher *watcher, uint32_t events)
{
    (void)hub;
    (void)events;
    endpoint_take_events(&((struct connection *)watcher)->rdma->endpoint);
}

/* Disconnecting drops what the client's device has not confirmed. */
static bool has_delivered_all(struct rdma_endpoint *endpoint)
{
    if (endpoint->posted != endpoint->outbound.ring->written)
        return false;
    if (endpoint->unsignalled > 0)
        endpoint_probe(endpoint);
    return endpoint->in_flight == 0;
}

static bool rdma_advance(struct hub *hub, struct connection *connection)
{
    struct rdma_endpoint *endpoint = &connection->rdma->endpoint;
    uint64_t received = endpoint->inbound.position, sent = endpoint->posted;

    if (hub->posture != POSTURE_WATCHING)
        endpoint_arm(endpoint);
    if (hub->now >= connection->rdma->next_probe) {
        connection->rdma->next_probe = hub->now + PROBE_TIME;
        endpoint_probe(endpoint);
    }

    bool moved = endpoint_advance(endpoint);

    if (moved) {
        hub->counts.bytes_received += endpoint->inbound.position - received;
        hub->counts.bytes_sent += endpoint->posted - sent;
    }
    connection->is_over =
        endpoint->failure || (connection->state == CONNECTION_LINGERING && has_delivered_all(endpoint));
    return moved;
}

static void rdma_close(struct hub *hub, struct connection *connection)
{
    close_endpoint(hub, &connection->rdma->endpoint);
    free(connection->rdma);
}

const struct carrier RDMA_CARRIER = {
    LINK_RDMA,           rdma_carrier_listen, rdma_carrier_accept, rdma_close_listener,
    rdma_carrier_notify, rdma_advance,        rdma_close,
};
