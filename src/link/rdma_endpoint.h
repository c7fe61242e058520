/* rdma_endpoint.h (untrusted): either end of rdma://. It mirrors its outbound ring into the peer's inbound
 * one over a reliable queue pair. docs/transports.md specifies the messages.
 *
 * Each endpoint has a protection domain of its own, in which the peer can write the inbound ring's bytes and
 * reach nothing else. Functions that return an int return an errno, or 0. */
#pragma once

#include <rdma/rdma_cma.h>

#include "link/url.h"

enum {
    RDMA_GREETING_BYTES = 32
};

/* The one byte with which a server rejects a connection. */
enum rdma_refusal {
    RDMA_REFUSAL_FULL = 1,
    RDMA_REFUSAL_VERSION = 2,
    RDMA_REFUSAL_RESOURCES = 3,
};

/* Set `events` and `id`, and zero the rest. */
struct rdma_endpoint {
    struct rdma_event_channel *events;
    struct rdma_cm_id *id;
    struct ibv_pd *domain;
    struct ibv_comp_channel *completions;
    struct ibv_cq *queue;
    struct ibv_mr *inbound_region, *outbound_region;
    uint32_t depth, inline_max;
    bool is_established, is_armed;
    int failure; /* an errno, for good */

    struct ring_end inbound;
    uint64_t returned;      /* the inbound position up to which the peer knows that it has room again */
    uint32_t owed_messages; /* receives posted anew that it does not know of */

    struct ring_end outbound;             /* consumed when the device has done with the bytes */
    uint64_t posted, signalled, credited; /* outbound positions */
    uint32_t in_flight, unsignalled;      /* work requests */
    uint32_t credits;                     /* receives that the peer has ready */
    uint32_t peer_depth, peer_key;
    uint64_t peer_address;
};

/* Says how to get a device if there is none. */
ss_status rdma_require_device(const struct url *url, struct ss_error *error);
/* One that never blocks; NULL sets errno. */
struct rdma_event_channel *rdma_open_events(void);

int endpoint_open(struct rdma_endpoint *endpoint, struct ring *inbound, struct ring *outbound);
int endpoint_post_receive(struct rdma_endpoint *endpoint);
/* After any failure too. The device no longer touches the rings when it returns. */
void endpoint_close(struct rdma_endpoint *endpoint);

/* For rdma_connect or rdma_accept. The result points into `greeting`. */
struct rdma_conn_param endpoint_greet(const struct rdma_endpoint *endpoint,
                                      uint8_t greeting[RDMA_GREETING_BYTES]);
/* Takes in the peer's greeting. False if it is not one. */
bool endpoint_meet(struct rdma_endpoint *endpoint, const struct rdma_conn_param *peer);

/* Takes in what has come, and sends what it may of bytes and credits. True if anything moved. */
bool endpoint_advance(struct rdma_endpoint *endpoint);
/* How many more bytes could leave at once. */
size_t endpoint_window(const struct rdma_endpoint *endpoint);
/* Has the peer's device confirm all that was posted: `in_flight` falls to 0, or the endpoint fails. */
void endpoint_probe(struct rdma_endpoint *endpoint);

/* To sleep: arm, advance, poll the files of `events` and `completions`, and take the events. */
void endpoint_arm(struct rdma_endpoint *endpoint);
void endpoint_take_events(struct rdma_endpoint *endpoint);
