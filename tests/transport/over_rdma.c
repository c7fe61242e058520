/* What only rdma:// does, with clients that break its rules. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "link/internal.h"
#include "link/network.h"
#include "link/rdma_endpoint.h"
#include "transport/rig.h"

struct rogue {
    struct rdma_endpoint endpoint;
    struct ring_pair *rings;
    uint8_t refusal;
};

static enum rdma_cm_event_type next_event(struct rogue *rogue)
{
    struct rdma_cm_event *event;

    assert_true(link_await(rogue->endpoint.events->fd, POLLIN, deadline_after(PATIENCE_MILLISECONDS)));
    assert_int_equal(rdma_get_cm_event(rogue->endpoint.events, &event), 0);

    enum rdma_cm_event_type type = event->event;

    if (type == RDMA_CM_EVENT_ESTABLISHED)
        assert_true(endpoint_meet(&rogue->endpoint, &event->param.conn));
    if (type == RDMA_CM_EVENT_REJECTED)
        rogue->refusal = *(const uint8_t *)event->param.conn.private_data;
    rdma_ack_cm_event(event);
    return type;
}

static struct rogue rogue_connect(const struct rig *rig, uint8_t version)
{
    struct rogue rogue = { .endpoint.events = rdma_open_events(),
                           .rings = aligned_alloc(RING_PAIR_ALIGNMENT, sizeof *rogue.rings) };
    struct rdma_endpoint *endpoint = &rogue.endpoint;
    uint8_t greeting[RDMA_GREETING_BYTES];
    struct addrinfo *addresses;
    struct ss_error error;

    memset(rogue.rings, 0, sizeof *rogue.rings);
    assert_int_equal(network_resolve(&rig->url, &addresses, &error), SS_OK);
    assert_int_equal(rdma_create_id(endpoint->events, &endpoint->id, NULL, RDMA_PS_TCP), 0);
    assert_int_equal(rdma_resolve_addr(endpoint->id, NULL, addresses->ai_addr, PATIENCE_MILLISECONDS), 0);
    freeaddrinfo(addresses);
    assert_int_equal(next_event(&rogue), RDMA_CM_EVENT_ADDR_RESOLVED);
    assert_int_equal(rdma_resolve_route(endpoint->id, PATIENCE_MILLISECONDS), 0);
    assert_int_equal(next_event(&rogue), RDMA_CM_EVENT_ROUTE_RESOLVED);
    assert_int_equal(endpoint_open(endpoint, &rogue.rings->replies, &rogue.rings->requests), 0);

    struct rdma_conn_param parameters = endpoint_greet(endpoint, greeting);

    greeting[8] = version;
    assert_int_equal(rdma_connect(endpoint->id, &parameters), 0);
    assert_int_equal(next_event(&rogue), version == 1 ? RDMA_CM_EVENT_ESTABLISHED : RDMA_CM_EVENT_REJECTED);
    return rogue;
}

static void rogue_close(struct rogue *rogue)
{
    endpoint_close(&rogue->endpoint);
    free(rogue->rings);
}

struct offence {
    enum ibv_wr_opcode opcode;
    int64_t offset;
    uint32_t size, data;
};

static enum ibv_wc_status commit(struct rogue *rogue, struct offence offence)
{
    struct rdma_endpoint *endpoint = &rogue->endpoint;
    struct ibv_sge part = { (uintptr_t)rogue->rings->requests.bytes, offence.size,
                            endpoint->outbound_region->lkey };
    struct ibv_send_wr *refused, request = {
        .sg_list = &part,
        .num_sge = offence.size > 0,
        .opcode = offence.opcode,
        .send_flags = IBV_SEND_SIGNALED,
        .imm_data = htonl(offence.data),
        .wr.rdma = { endpoint->peer_address + (uint64_t)offence.offset, endpoint->peer_key },
        .wr_id = 1,
    };
    struct ibv_wc completion;

    memset(rogue->rings->requests.bytes, 0xa5, RING_BYTES);
    assert_int_equal(ibv_post_send(endpoint->id->qp, &request, &refused), 0);
    AWAIT(ibv_poll_cq(endpoint->queue, 1, &completion) == 1 && completion.wr_id == 1);
    return completion.status;
}

static void assert_cut_off(const struct rig *rig, struct rogue *rogue)
{
    assert_int_equal(next_event(rogue), RDMA_CM_EVENT_DISCONNECTED);
    AWAIT(connections_of(rig) == 1);
    rogue_close(rogue);
}

static void only_the_bytes_of_the_requests_can_be_reached(void **state)
{
    static const struct offence offences[] = {
        { IBV_WR_RDMA_WRITE, -2 * CACHE_LINE_BYTES, 8, 0 }, /* the count of what was written */
        { IBV_WR_RDMA_WRITE, RING_BYTES, 8, 0 },            /* that of the replies */
        { IBV_WR_RDMA_WRITE_WITH_IMM, RING_BYTES - 4, 8, 0 },
    };
    struct stream neighbour = { .link = connect_to(*state) };

    for (size_t i = 0; i < COUNT_OF(offences); i++) {
        struct rogue rogue = rogue_connect(*state, 1);

        assert_int_not_equal(commit(&rogue, offences[i]), IBV_WC_SUCCESS);
        assert_cut_off(*state, &rogue);
        assert_true(stream_echo(&neighbour, 100, 100));
    }
    neighbour.link->close(neighbour.link);
}

static void the_key_of_another_client_opens_nothing(void **state)
{
    struct rig *rig = *state;
    struct rogue owner = rogue_connect(rig, 1), thief = rogue_connect(rig, 1);

    thief.endpoint.peer_address = owner.endpoint.peer_address;
    thief.endpoint.peer_key = owner.endpoint.peer_key;
    assert_int_not_equal(commit(&thief, (struct offence){ IBV_WR_RDMA_WRITE, 0, 8, 0 }), IBV_WC_SUCCESS);
    assert_cut_off(rig, &thief);
    assert_int_equal(rig->board->rings[0].requests.bytes[0], 0);
    assert_int_equal(commit(&owner, (struct offence){ IBV_WR_RDMA_WRITE, 0, 8, 0 }), IBV_WC_SUCCESS);
    assert_int_equal(rig->board->rings[0].requests.bytes[0], 0xa5);
    rogue_close(&owner);
}

static void false_credits_and_other_messages_cut_a_client_off(void **state)
{
    static const struct offence offences[] = {
        { IBV_WR_RDMA_WRITE_WITH_IMM, 0, 0, 1 },       /* room that was never used */
        { IBV_WR_RDMA_WRITE_WITH_IMM, 0, 0, 1 << 17 }, /* a receive that was never used */
        { IBV_WR_SEND, 0, 0, 0 },
        { IBV_WR_SEND, 0, 8, 0 },
    };
    struct stream neighbour = { .link = connect_to(*state) };

    for (size_t i = 0; i < COUNT_OF(offences); i++) {
        struct rogue rogue = rogue_connect(*state, 1);

        commit(&rogue, offences[i]);
        assert_cut_off(*state, &rogue);
        assert_true(stream_echo(&neighbour, 100, 100));
    }
    neighbour.link->close(neighbour.link);
}

static void writing_into_a_full_ring_cuts_a_client_off(void **state)
{
    struct rig *rig = *state;
    struct link *neighbour = connect_to(rig);
    struct rogue rogue = rogue_connect(rig, 1);

    rig->echo->delay = 10 * PATIENCE_MILLISECONDS;
    assert_int_equal(commit(&rogue, (struct offence){ IBV_WR_RDMA_WRITE_WITH_IMM, 0, RING_BYTES, 0 }),
                     IBV_WC_SUCCESS);
    commit(&rogue, (struct offence){ IBV_WR_RDMA_WRITE_WITH_IMM, 0, 1, 0 });
    assert_cut_off(rig, &rogue);
    neighbour->close(neighbour);
}

static void another_version_is_refused(void **state)
{
    struct rogue rogue = rogue_connect(*state, 2);

    assert_int_equal(rogue.refusal, RDMA_REFUSAL_VERSION);
    rogue_close(&rogue);
    assert_serves(*state);
}

static void loopback_is_explained(void **state)
{
    struct rig *rig = *state;
    struct url url = rig->url;
    struct ss_error error;
    struct link *link;
    struct hub *second;

    strcpy(url.host, "127.0.0.1");
    assert_int_equal(link_connect(&url, PATIENCE_MILLISECONDS, &link, &error), SS_HOST);
    assert_mentions(&error, "rdma link");
    assert_int_equal(hub_create(&(struct hub_settings){ .workers = 1, .links = 1 }, &second, &error), SS_OK);
    url.port = 0;
    assert_int_equal(hub_listen(second, &url, &error), SS_HOST);
    assert_mentions(&error, "rdma link");
    hub_destroy(second);
}

int run_rdma_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(only_the_bytes_of_the_requests_can_be_reached),
        RIG_TEST(the_key_of_another_client_opens_nothing),
        RIG_TEST(false_credits_and_other_messages_cut_a_client_off),
        RIG_TEST(writing_into_a_full_ring_cuts_a_client_off),
        RIG_TEST(another_version_is_refused),
        RIG_TEST(loopback_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
