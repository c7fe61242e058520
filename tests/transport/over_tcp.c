/* What only tcp:// does. */
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "transport/rig.h"

static void restart_on(struct rig *rig, struct url url)
{
    struct url usual = rig_url;

    rig_url = url;
    rig_restart(rig, (struct hub_settings){ .workers = 1, .links = 4 });
    rig_url = usual;
}

static void a_name_serves_both_ends(void **state)
{
    restart_on(*state, url_of("tcp://localhost:0"));
    assert_serves(*state);
}

static void ipv6_works(void **state)
{
    struct rig *rig = *state;
    struct sockaddr_in6 loopback = { .sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    bool has_ipv6 = probe >= 0 && bind(probe, (struct sockaddr *)&loopback, sizeof loopback) == 0;

    if (probe >= 0)
        close(probe);
    if (!has_ipv6)
        skip();
    restart_on(rig, url_of("tcp://[::1]:0"));
    assert_serves(rig);
    assert_int_equal(rig->board->links[0].opened, 1);
    assert_memory_equal(rig->board->links[0].peer, "[::1]:", 6);
}

static void a_port_can_be_taken_again_at_once(void **state)
{
    struct rig *rig = *state;
    struct link *link = connect_to(rig);

    AWAIT(connections_of(rig) == 1);
    restart_on(rig, rig->url);
    link->close(link);
    assert_serves(rig);
}

static void a_connection_waits_while_there_is_no_file_for_it(void **state)
{
    struct rig *rig = *state;
    struct sockaddr_in address = { AF_INET, htons(rig->url.port), { htonl(INADDR_LOOPBACK) }, { 0 } };
    int client = socket(AF_INET, SOCK_STREAM, 0);
    struct rlimit usual;

    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, usual.rlim_max });

    int result = connect(client, (struct sockaddr *)&address, sizeof address);

    for (uint64_t ticks = rig->echo->ticks; rig->echo->ticks == ticks;)
        usleep(1000);

    uint64_t accepted_meanwhile = connections_of(rig);

    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(result, 0);
    assert_int_equal(accepted_meanwhile, 0);
    AWAIT(connections_of(rig) == 1);
    close(client);
    assert_serves(rig);
}

/* The one test that sits out a time limit, which is the same for every transport. */
static void a_stop_waits_neither_for_a_deaf_client_nor_for_a_deaf_engine(void **state)
{
    struct rig *rig = *state;
    struct stream stream = { .link = connect_to(rig) };

    fill(rig, &stream);

    struct link *idle = connect_to(rig);

    AWAIT(connections_of(rig) == 2);
    rig->echo->ignores_stopping = true;
    rig->board->links[0].finished = 1;
    hub_stop(rig->hub);
    assert_last_words(idle, "");
    idle->close(idle);
    stream.link->close(stream.link);
}

int run_tcp_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_name_serves_both_ends),
        RIG_TEST(ipv6_works),
        RIG_TEST(a_port_can_be_taken_again_at_once),
        RIG_TEST(a_connection_waits_while_there_is_no_file_for_it),
        RIG_TEST(a_stop_waits_neither_for_a_deaf_client_nor_for_a_deaf_engine),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
