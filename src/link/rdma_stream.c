/* rdma_stream.c (untrusted): an endpoint's bytes and credits. */
#include "link/rdma_endpoint.h"

#include <arpa/inet.h>
#include <errno.h>

enum {
    /* Immediate data returns room in its low bits, and receives in the rest. */
    ROOM_BITS = 17,
    /* So much room is worth a message of its own, and so many sent bytes a completion. */
    BATCH_BYTES = RING_BYTES / 4,
    COMPLETIONS_AT_ONCE = 16
};

_Static_assert(RING_BYTES < 1 << ROOM_BITS, "a whole ring can be returned at once");

static void fail(struct rdma_endpoint *endpoint, int reason)
{
    if (!endpoint->failure)
        endpoint->failure = reason;
}

static void take_message(struct rdma_endpoint *endpoint, const struct ibv_wc *completion)
{
    uint32_t untrusted_data = ntohl(completion->imm_data);
    uint32_t room = untrusted_data & ((1U << ROOM_BITS) - 1), receives = untrusted_data >> ROOM_BITS;

    if (completion->opcode != IBV_WC_RECV_RDMA_WITH_IMM ||
        completion->byte_len > ring_writable(&endpoint->inbound).size ||
        room > endpoint->posted - endpoint->credited || receives > endpoint->peer_depth - endpoint->credits ||
        endpoint->owed_messages == endpoint->depth) {
        fail(endpoint, EPROTO);
        return;
    }
    ring_produce(&endpoint->inbound, completion->byte_len);
    endpoint->credited += room;
    endpoint->credits += receives;
    endpoint->owed_messages++;
    fail(endpoint, endpoint_post_receive(endpoint));
}

/* A signalled request's id counts the requests and the bytes that its completion stands for. */
static void take_completion(struct rdma_endpoint *endpoint, const struct ibv_wc *completion)
{
    if (completion->status == IBV_WC_RETRY_EXC_ERR) {
        fail(endpoint, ETIMEDOUT);
    } else if (completion->status != IBV_WC_SUCCESS) {
        fail(endpoint, completion->status == IBV_WC_WR_FLUSH_ERR ? EPIPE : EPROTO);
    } else if (completion->opcode & IBV_WC_RECV) {
        take_message(endpoint, completion);
    } else {
        endpoint->in_flight -= (uint32_t)(completion->wr_id >> 32);
        ring_consume(&endpoint->outbound, (uint32_t)completion->wr_id);
    }
}

/* What came before a hang-up still counts. The bound keeps one peer from holding the thread. */
static bool take_completions(struct rdma_endpoint *endpoint)
{
    struct ibv_wc completions[COMPLETIONS_AT_ONCE];
    uint32_t taken = 0;
    int count;

    do {
        count = ibv_poll_cq(endpoint->queue, COMPLETIONS_AT_ONCE, completions);
        for (int i = 0; i < count && endpoint->failure != EPROTO; i++, taken++)
            take_completion(endpoint, &completions[i]);
    } while (count == COMPLETIONS_AT_ONCE && taken < 2 * endpoint->depth && endpoint->failure != EPROTO);
    if (count < 0)
        fail(endpoint, EIO);
    return taken > 0;
}

static void post(struct rdma_endpoint *endpoint, struct ibv_send_wr *request)
{
    struct ibv_send_wr *refused;
    uint64_t unsignalled_bytes = endpoint->posted - endpoint->signalled;

    endpoint->in_flight++;
    if (++endpoint->unsignalled >= endpoint->depth / 4 || unsignalled_bytes >= BATCH_BYTES)
        request->send_flags |= IBV_SEND_SIGNALED;
    if (request->send_flags & IBV_SEND_SIGNALED) {
        request->wr_id = (uint64_t)endpoint->unsignalled << 32 | unsignalled_bytes;
        endpoint->unsignalled = 0;
        endpoint->signalled = endpoint->posted;
    }
    request->wr.rdma.remote_addr += endpoint->peer_address;
    request->wr.rdma.rkey = endpoint->peer_key;
    fail(endpoint, ibv_post_send(endpoint->id->qp, request, &refused));
}

static void post_message(struct rdma_endpoint *endpoint, uint32_t size, uint32_t room)
{
    size_t start = endpoint->posted % RING_BYTES;
    struct ibv_sge part = { (uintptr_t)(endpoint->outbound.ring->bytes + start), size,
                            endpoint->outbound_region->lkey };
    struct ibv_send_wr request = {
        .sg_list = &part,
        .num_sge = size > 0,
        .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
        .send_flags = size > 0 && size <= endpoint->inline_max ? IBV_SEND_INLINE : 0,
        .imm_data = htonl(endpoint->owed_messages << ROOM_BITS | room),
        .wr.rdma.remote_addr = start,
    };

    endpoint->posted += size;
    endpoint->returned += room;
    endpoint->owed_messages = 0;
    endpoint->credits--;
    post(endpoint, &request);
}

static bool may_post(const struct rdma_endpoint *endpoint)
{
    return endpoint->is_established && !endpoint->failure && endpoint->in_flight < endpoint->depth;
}

static bool owes_many_messages(const struct rdma_endpoint *endpoint)
{
    return endpoint->owed_messages >= endpoint->depth / 2;
}

/* The last credit is kept for giving the peer some, so the two never both run out. */
static bool may_post_message(const struct rdma_endpoint *endpoint)
{
    return may_post(endpoint) && endpoint->credits >= (owes_many_messages(endpoint) ? 1 : 2);
}

size_t endpoint_window(const struct rdma_endpoint *endpoint)
{
    size_t room = endpoint->credited + RING_BYTES - endpoint->posted;
    size_t to_edge = RING_BYTES - endpoint->posted % RING_BYTES;

    return !may_post_message(endpoint) ? 0 : room < to_edge ? room : to_edge;
}

bool endpoint_advance(struct rdma_endpoint *endpoint)
{
    bool moved = take_completions(endpoint);

    while (may_post_message(endpoint)) {
        uint64_t waiting = endpoint->outbound.ring->written - endpoint->posted;
        uint64_t window = endpoint_window(endpoint), room = endpoint->inbound.ring->read - endpoint->returned;
        uint64_t size = waiting < window ? waiting : window;

        if (size == 0 && room < BATCH_BYTES && !owes_many_messages(endpoint))
            break;
        post_message(endpoint, (uint32_t)size, (uint32_t)room);
        moved = true;
    }
    return moved;
}

/* An empty write without immediate data takes no credit. */
void endpoint_probe(struct rdma_endpoint *endpoint)
{
    if (may_post(endpoint))
        post(endpoint, &(struct ibv_send_wr){ .opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED });
}

void endpoint_arm(struct rdma_endpoint *endpoint)
{
    if (!endpoint->is_armed)
        fail(endpoint, ibv_req_notify_cq(endpoint->queue, 0));
    endpoint->is_armed = true;
}

void endpoint_take_events(struct rdma_endpoint *endpoint)
{
    struct rdma_cm_event *event;
    struct ibv_cq *queue;
    void *context;

    if (ibv_get_cq_event(endpoint->completions, &queue, &context) == 0) {
        ibv_ack_cq_events(queue, 1);
        endpoint->is_armed = false;
    } else if (rdma_get_cm_event(endpoint->events, &event) == 0) {
        if (event->event == RDMA_CM_EVENT_ESTABLISHED)
            endpoint->is_established = true;
        else if (event->event != RDMA_CM_EVENT_ADDR_CHANGE)
            fail(endpoint, EPIPE);
        rdma_ack_cm_event(event);
    }
}
