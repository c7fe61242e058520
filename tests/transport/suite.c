/* What every transport must do. */
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "transport/rig.h"

static void streams_of_any_size_come_back_whole(void **state)
{
    static const struct {
        size_t size, piece;
    } streams[] = {
        { 1, 1 },
        { 300, 1 },
        { 5000, 7 },
        { RING_BYTES - 1, RING_BYTES },
        { RING_BYTES, 513 },
        { RING_BYTES + 1, 4099 },
        { 3000001, 99991 },
    };
    struct stream stream = { .link = connect_to(*state) };

    for (size_t i = 0; i < COUNT_OF(streams); i++)
        assert_true(stream_echo(&stream, streams[i].size, streams[i].piece));
    stream.link->close(stream.link);
}

static void connections_and_bytes_are_counted_and_described(void **state)
{
    struct rig *rig = *state;
    struct stream stream = { .link = connect_to(rig) };
    uint64_t bytes = rig->url.kind == LINK_SHM ? 0 : 1234;

    assert_true(stream_echo(&stream, 1234, 1234));
    AWAIT(hub_counts(rig->hub).bytes_sent == bytes && hub_counts(rig->hub).bytes_received == bytes);
    assert_int_equal(hub_counts(rig->hub).accepted, 1);
    assert_int_equal(connections_of(rig), 1);
    assert_int_equal(rig->board->links[0].opened, 1);
    assert_int_equal(rig->board->links[0].kind, rig->url.kind);
    assert_non_null(strstr(rig->board->links[0].peer, rig->url.kind == LINK_SHM ? "pid " : rig->url.host));
    stream.link->close(stream.link);
}

static void a_client_that_does_not_read_is_held_back_alone(void **state)
{
    struct stream stream = { .link = connect_to(*state) };

    fill(*state, &stream);
    assert_serves(*state);
    assert_true(stream_echo(&stream, 10, RING_BYTES));
    stream.link->close(stream.link);
}

struct talker {
    pthread_t thread;
    struct stream stream;
    unsigned rounds;
    bool succeeded;
};

/* The pauses fall on either side of each time after which somebody goes to sleep. */
static void *talk(void *argument)
{
    static const unsigned pauses[] = { 0, 0, 1, 0, 30, 150, 0, 300, 0, 0, 1000, 0, 0, 0, 0, 0, 5000 };
    struct talker *talker = argument;

    talker->succeeded = true;
    for (unsigned round = 0; round < talker->rounds && talker->succeeded; round++) {
        uint64_t turn = talker->stream.seed + round;

        talker->succeeded = stream_echo(&talker->stream, 1 + turn * 37 % 700, 700);
        if (pauses[turn % COUNT_OF(pauses)])
            usleep(pauses[turn % COUNT_OF(pauses)]);
    }
    return NULL;
}

static void converse(const struct rig *rig, size_t clients, unsigned rounds)
{
    static struct talker talkers[200];

    for (size_t i = 0; i < clients; i++)
        talkers[i] = (struct talker){ .stream = { .link = connect_to(rig), .seed = i }, .rounds = rounds };
    for (size_t i = 0; i < clients; i++)
        assert_int_equal(pthread_create(&talkers[i].thread, NULL, talk, &talkers[i]), 0);
    for (size_t i = 0; i < clients; i++)
        pthread_join(talkers[i].thread, NULL);
    for (size_t i = 0; i < clients; i++) {
        talkers[i].stream.link->close(talkers[i].stream.link);
        if (!talkers[i].succeeded)
            fail_msg("client %zu: %s", i, talkers[i].stream.error.message);
    }
    AWAIT(connections_of(rig) == 0 && rig->board->link_count == 0);
}

static void a_client_with_pauses_is_always_answered(void **state)
{
    converse(*state, 1, 300);
}

static void many_clients_each_get_their_own_bytes(void **state)
{
    converse(*state, rig_url.kind == LINK_RDMA ? 24 : 200, 20);
}

static void one_core_is_enough(void **state)
{
    cpu_set_t all, one;

    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_getaffinity(0, sizeof all, &all);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    rig_restart(*state, (struct hub_settings){ .workers = 1, .links = 4 });
    sched_setaffinity(0, sizeof all, &all);
    converse(*state, 4, 50);
}

static void a_worker_can_enter_for_each_request(void **state)
{
    struct rig *rig = *state;

    rig_restart(rig, (struct hub_settings){ .workers = 2, .links = 4, .enters_for_each = true });
    converse(rig, 4, 25);
    assert_true(rig->board->pickups >= 100);
    assert_true(hub_counts(rig->hub).shifts >= rig->board->pickups);
}

static void replies_that_wait_for_settling_come(void **state)
{
    struct rig *rig = *state;

    rig->echo->needs_settling = true;
    converse(rig, 4, 25);
}

static void a_link_is_served_when_it_is_due(void **state)
{
    struct rig *rig = *state;
    uint64_t start = rig->board->now;

    rig->echo->delay = 30;
    assert_serves(rig);
    assert_true(rig->board->now >= start + 30);
}

static void an_idle_server_ticks_and_sends_no_worker_in(void **state)
{
    struct rig *rig = *state;
    struct stream stream = { .link = connect_to(rig) };
    uint64_t shifts, ticks, deadline = deadline_after(PATIENCE_MILLISECONDS), start = rig->board->now;

    assert_true(stream_echo(&stream, 10, 10));
    do {
        shifts = hub_counts(rig->hub).shifts;
        ticks = rig->echo->ticks;
        AWAIT(rig->echo->ticks > ticks + 1);
        assert_true(clock_now() < deadline);
    } while (hub_counts(rig->hub).shifts > shifts || rig->echo->has_spinner);
    AWAIT(rig->board->now > start);
    assert_true(stream_echo(&stream, 10, 10));
    stream.link->close(stream.link);
}

static struct stream begin_long_request(const struct rig *rig)
{
    struct stream stream = { .link = connect_to(rig) };

    rig->echo->holds_first_link = true;
    assert_true(stream_send(&stream, 10));
    AWAIT(rig->echo->held);
    return stream;
}

static void a_long_request_stops_neither_others_nor_the_clock(void **state)
{
    struct rig *rig = *state;
    struct stream slow = begin_long_request(rig);

    assert_serves(rig);
    for (uint64_t start = rig->board->now; rig->board->now < start + 20;)
        slow.link->wait(slow.link, LINK_READABLE, 1);
    assert_true(rig->echo->held);
    rig->echo->holds_first_link = false;
    assert_true(stream_echo(&slow, 0, 10));
    slow.link->close(slow.link);
}

static void a_long_request_learns_of_a_hang_up_behind_full_buffers(void **state)
{
    struct rig *rig = *state;
    struct stream slow = begin_long_request(rig);

    fill(rig, &slow);
    slow.link->close(slow.link);
    AWAIT(!rig->echo->held && connections_of(rig) == 0);
    assert_int_equal(rig->board->links[0].hung_up, 1);
}

static void last_words_arrive_although_requests_are_unread(void **state)
{
    struct rig *rig = *state;
    struct stream stream = { .link = connect_to(rig) };
    uint64_t deadline = deadline_after(PATIENCE_MILLISECONDS);

    fill(rig, &stream);
    rig->echo->holds_first_link = true;
    while (!rig->echo->held) {
        assert_true(stream_receive(&stream, RING_BYTES) && stream_send(&stream, RING_BYTES));
        stream.link->wait(stream.link, LINK_READABLE, 1);
    }
    rig->echo->hangs_up_after = rig->board->rings[0].requests.read + 1;
    rig->echo->holds_first_link = false;
    while (stream_receive(&stream, 9001)) {
        stream_send(&stream, 100);
        stream.link->wait(stream.link, LINK_READABLE, milliseconds_until(deadline));
        assert_true(clock_now() < deadline);
    }
    assert_int_equal(stream.received, rig->echo->hangs_up_after);
    assert_int_equal(stream.error.status, SS_HOST);
    stream.link->close(stream.link);
}

static void last_words_outlast_the_link_and_a_failed_send(void **state)
{
    struct rig *rig = *state;
    struct stream stream = { .link = connect_to(rig) };

    rig->echo->hangs_up_after = 4;
    send_text(stream.link, "lastly");
    AWAIT(rig->board->links[0].finished == 1 && connections_of(rig) == 0);
    AWAIT((stream.link->wait(stream.link, 0, 0), !stream_send(&stream, 1)));
    assert_last_words(stream.link, "last");
    stream.link->close(stream.link);
}

static void *interrupt_soon(void *link)
{
    usleep(5000);
    ((struct link *)link)->interrupt(link);
    return NULL;
}

static void a_wait_ends_by_interrupt_or_time(void **state)
{
    struct stream stream = { .link = connect_to(*state) };
    struct link *link = stream.link;
    pthread_t thread;

    link->interrupt(link);
    link->wait(link, LINK_READABLE, -1);
    assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, link), 0);
    link->wait(link, LINK_READABLE, -1);
    pthread_join(thread, NULL);

    uint64_t start = clock_now();

    link->wait(link, LINK_READABLE, 20);
    assert_true(clock_now() - start >= 20 * MILLISECOND);
    assert_true(stream_echo(&stream, 10, 10));
    link->close(link);
}

static int count_open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void a_link_is_used_again_with_nothing_left_over(void **state)
{
    struct rig *rig = *state;
    int files = 0;

    for (uint64_t number = 1; number <= 10; number++) {
        struct stream stream = { .link = connect_to(rig), .seed = number };

        assert_true(stream_echo(&stream, 100 * number, 1000));
        assert_true(stream_send(&stream, 1000));
        assert_int_equal(rig->board->links[0].opened, number);
        stream.link->close(stream.link);
        AWAIT(connections_of(rig) == 0);
        files = number == 1 ? count_open_files() : files;
    }
    assert_int_equal(count_open_files(), files);
}

static void a_connection_past_the_limit_is_closed(void **state)
{
    struct rig *rig = *state;
    struct ss_error error;
    struct link *extra;

    rig_restart(rig, (struct hub_settings){ .workers = 1, .links = 1 });

    struct stream stream = { .link = connect_to(rig) };

    if (link_connect(&rig->url, PATIENCE_MILLISECONDS, &extra, &error) == SS_OK) {
        assert_int_equal(rig->url.kind, LINK_TCP);
        assert_last_words(extra, "");
        extra->close(extra);
    } else {
        assert_mentions(&error, "full");
    }
    assert_int_equal(hub_counts(rig->hub).turned_away, 1);
    assert_true(stream_echo(&stream, 10, 10));
    stream.link->close(stream.link);
    AWAIT(connections_of(rig) == 0);
    assert_serves(rig);
}

static void stopping_takes_leave_of_every_client(void **state)
{
    struct rig *rig = *state;
    struct link *busy = begin_long_request(rig).link, *idle = connect_to(rig), *late;
    struct ss_error error;

    AWAIT(connections_of(rig) == 2);
    hub_stop(rig->hub);
    assert_int_equal(connections_of(rig), 0);
    assert_last_words(busy, FAREWELL);
    assert_last_words(idle, FAREWELL);
    busy->close(busy);
    idle->close(idle);
    assert_int_equal(link_connect(&rig->url, PATIENCE_MILLISECONDS, &late, &error), SS_HOST);
    assert_mentions(&error, "nothing listens there");
}

static void an_address_in_use_is_refused(void **state)
{
    struct rig *rig = *state;
    struct ss_error error;
    struct hub *second;

    assert_int_equal(hub_create(&(struct hub_settings){ .workers = 1, .links = 1 }, &second, &error), SS_OK);
    assert_int_equal(hub_listen(second, &rig->url, &error), SS_HOST);
    assert_mentions(&error, "is in use");
    hub_destroy(second);
    assert_serves(rig);
}

int run_suite(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(streams_of_any_size_come_back_whole),
        RIG_TEST(connections_and_bytes_are_counted_and_described),
        RIG_TEST(a_client_that_does_not_read_is_held_back_alone),
        RIG_TEST(a_client_with_pauses_is_always_answered),
        RIG_TEST(many_clients_each_get_their_own_bytes),
        RIG_TEST(one_core_is_enough),
        RIG_TEST(a_worker_can_enter_for_each_request),
        RIG_TEST(replies_that_wait_for_settling_come),
        RIG_TEST(a_link_is_served_when_it_is_due),
        RIG_TEST(an_idle_server_ticks_and_sends_no_worker_in),
        RIG_TEST(a_long_request_stops_neither_others_nor_the_clock),
        RIG_TEST(a_long_request_learns_of_a_hang_up_behind_full_buffers),
        RIG_TEST(last_words_arrive_although_requests_are_unread),
        RIG_TEST(last_words_outlast_the_link_and_a_failed_send),
        RIG_TEST(a_wait_ends_by_interrupt_or_time),
        RIG_TEST(a_link_is_used_again_with_nothing_left_over),
        RIG_TEST(a_connection_past_the_limit_is_closed),
        RIG_TEST(stopping_takes_leave_of_every_client),
        RIG_TEST(an_address_in_use_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
