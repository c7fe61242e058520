/* rdma_setup.c (untrusted): an endpoint's resources, and its greeting. */
#include "link/rdma_endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "common/cursor.h"

enum {
    VERSION = 1,
    DEPTH_MIN = 8,
    DEPTH_MAX = 64,
    PEER_DEPTH_MAX = 4096,
    INLINE_BYTES_WANTED = 512,
    RETRIES = 7
};

static const char MAGIC[8] = "sqlshld";

ss_status rdma_require_device(const struct url *url, struct ss_error *error)
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);

    if (devices)
        ibv_free_device_list(devices);
    if (devices && count > 0)
        return SS_OK;
    return ss_fail(error, SS_HOST,
                   "cannot use %s: this machine has no RDMA device. Use tcp:// or shm://, or get Soft-RoCE, "
                   "which works on any network card: install ibverbs-providers and, as root, run `modprobe "
                   "rdma_rxe && rdma link add rxe0 type rxe netdev eth0`",
                   url_format(url).text);
}

struct rdma_event_channel *rdma_open_events(void)
{
    struct rdma_event_channel *events = rdma_create_event_channel();

    if (events)
        fcntl(events->fd, F_SETFL, O_NONBLOCK);
    return events;
}

static int last_failure(void)
{
    return errno ? errno : EIO;
}

/* iWARP has no write with immediate data. */
static int read_limits(struct rdma_endpoint *endpoint)
{
    struct ibv_device_attr device;
    int depth = DEPTH_MAX, reason = ibv_query_device(endpoint->id->verbs, &device);

    if (reason)
        return reason;
    depth = device.max_qp_wr < depth ? device.max_qp_wr : depth;
    depth = device.max_cqe / 2 < depth ? device.max_cqe / 2 : depth;
    endpoint->depth = (uint32_t)depth;
    if (endpoint->id->verbs->device->transport_type != IBV_TRANSPORT_IB || depth < DEPTH_MIN ||
        device.max_mr_size < RING_BYTES)
        return EOPNOTSUPP;
    return 0;
}

static int register_rings(struct rdma_endpoint *endpoint)
{
    endpoint->domain = ibv_alloc_pd(endpoint->id->verbs);
    if (!endpoint->domain)
        return last_failure();
    endpoint->inbound_region = ibv_reg_mr(endpoint->domain, endpoint->inbound.ring->bytes, RING_BYTES,
                                          IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    if (!endpoint->inbound_region)
        return last_failure();
    /* Pinned for writing, or an untouched page would stay the kernel's page of zeroes. */
    endpoint->outbound_region =
        ibv_reg_mr(endpoint->domain, endpoint->outbound.ring->bytes, RING_BYTES, IBV_ACCESS_LOCAL_WRITE);
    return endpoint->outbound_region ? 0 : last_failure();
}

static int create_completion_queue(struct rdma_endpoint *endpoint)
{
    endpoint->completions = ibv_create_comp_channel(endpoint->id->verbs);
    if (!endpoint->completions)
        return last_failure();
    fcntl(endpoint->completions->fd, F_SETFL, O_NONBLOCK);
    endpoint->queue =
        ibv_create_cq(endpoint->id->verbs, (int)(2 * endpoint->depth), NULL, endpoint->completions, 0);
    return endpoint->queue ? 0 : last_failure();
}

/* A device tells how much it can inline only by refusing more. */
static int create_queue_pair(struct rdma_endpoint *endpoint)
{
    for (uint32_t inline_bytes = INLINE_BYTES_WANTED;; inline_bytes /= 2) {
        struct ibv_qp_init_attr wanted = {
            .send_cq = endpoint->queue,
            .recv_cq = endpoint->queue,
            .cap = { .max_send_wr = endpoint->depth,
                     .max_recv_wr = endpoint->depth,
                     .max_send_sge = 1,
                     .max_recv_sge = 1,
                     .max_inline_data = inline_bytes },
            .qp_type = IBV_QPT_RC,
        };

        if (rdma_create_qp(endpoint->id, endpoint->domain, &wanted) == 0) {
            endpoint->inline_max = wanted.cap.max_inline_data;
            return 0;
        }
        if (inline_bytes == 0)
            return last_failure();
    }
}

int endpoint_post_receive(struct rdma_endpoint *endpoint)
{
    struct ibv_recv_wr request = { 0 }, *refused;

    return ibv_post_recv(endpoint->id->qp, &request, &refused);
}

int endpoint_open(struct rdma_endpoint *endpoint, struct ring *inbound, struct ring *outbound)
{
    static int (*const steps[])(struct rdma_endpoint *) = { read_limits, register_rings,
                                                            create_completion_queue, create_queue_pair };
    int reason = 0;

    endpoint->inbound.ring = inbound;
    endpoint->outbound.ring = outbound;
    for (size_t i = 0; i < COUNT_OF(steps) && !reason; i++)
        reason = steps[i](endpoint);
    for (uint32_t i = 0; i < endpoint->depth && !reason; i++)
        reason = endpoint_post_receive(endpoint);
    return reason;
}

void endpoint_close(struct rdma_endpoint *endpoint)
{
    if (endpoint->id && endpoint->id->qp) {
        rdma_disconnect(endpoint->id);
        rdma_destroy_qp(endpoint->id);
    }
    if (endpoint->queue)
        ibv_destroy_cq(endpoint->queue);
    if (endpoint->completions)
        ibv_destroy_comp_channel(endpoint->completions);
    if (endpoint->inbound_region)
        ibv_dereg_mr(endpoint->inbound_region);
    if (endpoint->outbound_region)
        ibv_dereg_mr(endpoint->outbound_region);
    if (endpoint->domain)
        ibv_dealloc_pd(endpoint->domain);
    if (endpoint->id)
        rdma_destroy_id(endpoint->id);
    if (endpoint->events)
        rdma_destroy_event_channel(endpoint->events);
    *endpoint = (struct rdma_endpoint){ 0 };
}

/* Credits make sure that a receive is always ready, so a peer that has none gets no second try. */
struct rdma_conn_param endpoint_greet(const struct rdma_endpoint *endpoint,
                                      uint8_t greeting[RDMA_GREETING_BYTES])
{
    struct writer writer = writer_into(greeting, RDMA_GREETING_BYTES);

    write_bytes(&writer, MAGIC, sizeof MAGIC);
    write_u32(&writer, VERSION);
    write_u32(&writer, RING_BYTES);
    write_u64(&writer, (uintptr_t)endpoint->inbound_region->addr);
    write_u32(&writer, endpoint->inbound_region->rkey);
    write_u32(&writer, endpoint->depth);
    return (struct rdma_conn_param){ .private_data = greeting,
                                     .private_data_len = RDMA_GREETING_BYTES,
                                     .retry_count = RETRIES };
}

/* The connection manager pads it. */
bool endpoint_meet(struct rdma_endpoint *endpoint, const struct rdma_conn_param *peer)
{
    struct reader reader = reader_of(peer->private_data, peer->private_data ? peer->private_data_len : 0);
    const uint8_t *magic = read_bytes(&reader, sizeof MAGIC);
    uint32_t version = read_u32(&reader), ring_bytes = read_u32(&reader);

    endpoint->peer_address = read_u64(&reader);
    endpoint->peer_key = read_u32(&reader);
    endpoint->credits = endpoint->peer_depth = read_u32(&reader);
    return !reader.failed && memcmp(magic, MAGIC, sizeof MAGIC) == 0 && version == VERSION &&
           ring_bytes == RING_BYTES && endpoint->credits >= DEPTH_MIN && endpoint->credits <= PEER_DEPTH_MAX;
}
