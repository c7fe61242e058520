/* rdma.c (untrusted): a client's end of rdma://. */
#include "link/internal.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

#include "link/network.h"
#include "link/rdma_endpoint.h"

/* About what an interrupt and being woken would cost. */
#define YIELD_TIME (50 * MICROSECOND)

enum {
    RESOLVE_MILLISECONDS = 5000
};

struct rdma_link {
    struct link_base base;
    struct rdma_endpoint endpoint;
    struct ring_pair *rings;
    struct ring_end requests, replies;
};

static ss_status health(const struct rdma_link *rdma, struct ss_error *error)
{
    return rdma->endpoint.failure ? link_lost(&rdma->base, rdma->endpoint.failure, error) : SS_OK;
}

/* Takes only what can leave at once, since nothing moves between calls. */
static ss_status rdma_link_send(struct link *link, const void *bytes, size_t size, size_t *sent,
                                struct ss_error *error)
{
    struct rdma_link *rdma = (struct rdma_link *)link;

    endpoint_advance(&rdma->endpoint);

    size_t window = endpoint_window(&rdma->endpoint);

    *sent = link_copy_to(&rdma->requests, bytes, size < window ? size : window);
    if (*sent == 0)
        return health(rdma, error);
    endpoint_advance(&rdma->endpoint);
    return SS_OK;
}

static ss_status rdma_link_receive(struct link *link, void *bytes, size_t capacity, size_t *received,
                                   struct ss_error *error)
{
    struct rdma_link *rdma = (struct rdma_link *)link;

    endpoint_advance(&rdma->endpoint);
    *received = link_copy_from(&rdma->replies, bytes, capacity);
    if (*received == 0)
        return health(rdma, error);
    endpoint_advance(&rdma->endpoint);
    return SS_OK;
}

static bool has_come(struct rdma_link *rdma, unsigned events)
{
    endpoint_advance(&rdma->endpoint);
    return (events & LINK_READABLE && ring_readable(&rdma->replies).size > 0) ||
           (events & LINK_WRITABLE && endpoint_window(&rdma->endpoint) > 0 &&
            ring_writable(&rdma->requests).size > 0) ||
           rdma->endpoint.failure;
}

static void rdma_link_wait(struct link *link, unsigned events, int milliseconds)
{
    struct rdma_link *rdma = (struct rdma_link *)link;
    struct rdma_endpoint *endpoint = &rdma->endpoint;
    uint64_t deadline = deadline_after(milliseconds), yield_end = clock_now() + YIELD_TIME;
    bool goes_on = true;

    while (goes_on && !has_come(rdma, events)) {
        struct pollfd files[] = { { .fd = endpoint->events->fd, .events = POLLIN },
                                  { .fd = endpoint->completions->fd, .events = POLLIN } };

        if (milliseconds != 0 && clock_now() < yield_end) {
            sched_yield();
        } else if (!endpoint->is_armed) {
            endpoint_arm(endpoint);
        } else {
            goes_on = link_poll(&rdma->base, files, COUNT_OF(files), deadline);
            endpoint_take_events(endpoint);
        }
    }
}

static void rdma_link_close(struct link *link)
{
    struct rdma_link *rdma = (struct rdma_link *)link;

    endpoint_close(&rdma->endpoint);
    if (rdma->rings)
        munmap(rdma->rings, sizeof *rdma->rings);
    link_free(&rdma->base);
}

/* The steps of connecting return an errno, or 0. */
static int reason_for(const struct rdma_cm_event *event)
{
    const uint8_t *refusal = event->param.conn.private_data;

    if (event->event == RDMA_CM_EVENT_ADDR_ERROR || event->event == RDMA_CM_EVENT_ROUTE_ERROR)
        return ENODEV;
    if (event->event != RDMA_CM_EVENT_REJECTED)
        return event->event == RDMA_CM_EVENT_UNREACHABLE ? ETIMEDOUT : ECONNABORTED;
    switch (refusal && event->param.conn.private_data_len > 0 ? *refusal : 0) {
    case RDMA_REFUSAL_FULL:
        return EUSERS;
    case RDMA_REFUSAL_VERSION:
        return EPROTO;
    case RDMA_REFUSAL_RESOURCES:
        return EREMOTEIO;
    default:
        return ECONNREFUSED;
    }
}

static int await_event(struct rdma_endpoint *endpoint, enum rdma_cm_event_type wanted, uint64_t deadline)
{
    struct rdma_cm_event *event;

    if (!link_await(endpoint->events->fd, POLLIN, deadline))
        return ETIMEDOUT;
    if (rdma_get_cm_event(endpoint->events, &event) != 0)
        return errno;

    int reason = event->event == wanted ? 0 : reason_for(event);

    if (!reason && wanted == RDMA_CM_EVENT_ESTABLISHED) {
        endpoint->is_established = endpoint_meet(endpoint, &event->param.conn);
        reason = endpoint->is_established ? 0 : EPROTO;
    }
    rdma_ack_cm_event(event);
    return reason;
}

static int find_route(struct rdma_endpoint *endpoint, struct sockaddr *address, uint64_t deadline)
{
    endpoint->events = rdma_open_events();
    if (!endpoint->events || rdma_create_id(endpoint->events, &endpoint->id, NULL, RDMA_PS_TCP) != 0 ||
        rdma_resolve_addr(endpoint->id, NULL, address, RESOLVE_MILLISECONDS) != 0)
        return errno;

    int reason = await_event(endpoint, RDMA_CM_EVENT_ADDR_RESOLVED, deadline);

    if (reason)
        return reason;
    if (rdma_resolve_route(endpoint->id, RESOLVE_MILLISECONDS) != 0)
        return errno;
    return await_event(endpoint, RDMA_CM_EVENT_ROUTE_RESOLVED, deadline);
}

static int try_address(struct rdma_link *rdma, struct sockaddr *address, uint64_t deadline)
{
    struct rdma_endpoint *endpoint = &rdma->endpoint;
    uint8_t greeting[RDMA_GREETING_BYTES];

    endpoint_close(endpoint);

    int reason = find_route(endpoint, address, deadline);

    if (!reason)
        reason = endpoint_open(endpoint, &rdma->rings->replies, &rdma->rings->requests);
    if (reason)
        return reason;

    struct rdma_conn_param parameters = endpoint_greet(endpoint, greeting);

    if (rdma_connect(endpoint->id, &parameters) != 0)
        return errno;
    return await_event(endpoint, RDMA_CM_EVENT_ESTABLISHED, deadline);
}

static ss_status explain(const struct link_base *base, int reason, struct ss_error *error)
{
    const char *advice;

    if (reason == ENODEV || reason == EADDRNOTAVAIL)
        advice = "no RDMA device reaches that address. Use the address of an interface that `rdma link` "
                 "lists on the server; a loopback address is not one";
    else if (reason == ENOMEM || reason == EPERM)
        advice = "memory cannot be locked for the device. Raise `ulimit -l`";
    else if (reason == EREMOTEIO)
        advice = "the server could not set up its device. Raise its `ulimit -l` and `ulimit -n`";
    else if (reason == EOPNOTSUPP)
        advice = "the device cannot write with immediate data. Use InfiniBand or RoCE, or tcp://";
    else
        return link_unreachable(base, reason, error);
    return ss_fail(error, SS_HOST, "cannot connect to %s: %s", url_format(&base->url).text, advice);
}

static ss_status rdma_link_connect(struct link_base *base, uint64_t deadline, struct ss_error *error)
{
    struct rdma_link *rdma = (struct rdma_link *)base;
    struct addrinfo *addresses;
    ss_status status = rdma_require_device(&base->url, error);
    int reason = ENODEV;

    if (status)
        return status;

    void *rings = mmap(NULL, sizeof *rdma->rings, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (rings == MAP_FAILED)
        return ss_fail(error, SS_NOMEM, "out of memory");
    rdma->rings = rings;
    rdma->requests.ring = &rdma->rings->requests;
    rdma->replies.ring = &rdma->rings->replies;
    status = network_resolve(&base->url, &addresses, error);
    if (status)
        return status;
    for (const struct addrinfo *each = addresses; each && reason; each = each->ai_next)
        reason = try_address(rdma, each->ai_addr, deadline);
    freeaddrinfo(addresses);
    return reason ? explain(base, reason, error) : SS_OK;
}

const struct link_type RDMA_LINK = {
    sizeof(struct rdma_link),
    { .send = rdma_link_send,
      .receive = rdma_link_receive,
      .wait = rdma_link_wait,
      .close = rdma_link_close },
    rdma_link_connect,
};
