/* What only shm:// does, with peers that break its rules. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>

#include "link/internal.h"
#include "link/shm_socket.h"
#include "transport/rig.h"

static int dial(const struct rig *rig)
{
    struct sockaddr_un address;
    socklen_t size = shm_address(&rig->url, &address);
    int file = socket(AF_UNIX, SOCK_STREAM, 0);

    assert_int_equal(connect(file, (struct sockaddr *)&address, size), 0);
    assert_true(link_await(file, POLLIN, deadline_after(PATIENCE_MILLISECONDS)));
    return file;
}

static void the_memory_cannot_be_resized(void **state)
{
    int file = dial(*state), memory;
    char greeting[64];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)];
    struct msghdr message = { .msg_iov = &(struct iovec){ greeting, sizeof greeting },
                              .msg_iovlen = 1,
                              .msg_control = control,
                              .msg_controllen = sizeof control };

    assert_int_equal(recvmsg(file, &message, 0), 16);
    assert_string_equal(greeting, "sqlshield shm 1");
    memcpy(&memory, CMSG_DATA((struct cmsghdr *)control), sizeof memory);
    assert_int_equal(lseek(memory, 0, SEEK_END), sizeof(struct ring_pair));
    assert_int_equal(ftruncate(memory, 0), -1);
    assert_int_equal(ftruncate(memory, 1 << 30), -1);
    close(memory);
    close(file);
}

static void a_scribbler_harms_only_itself_and_never_its_successor(void **state)
{
    struct rig *rig = *state;
    struct ring_pair *rings;
    int file = dial(rig);
    struct stream neighbour = { .link = connect_to(rig) };

    assert_int_equal(shm_take_over(file, &rings), 0);
    memset(rings, 0xa5, sizeof *rings);
    AWAIT(!doorbell_ring(file));
    AWAIT(rig->board->links[1].opened == 1 && connections_of(rig) == 1);
    assert_true(stream_echo(&neighbour, 1000, 1000));

    struct stream successor = { .link = connect_to(rig), .seed = 1 };

    assert_true(stream_echo(&successor, 1000, 1000));
    assert_int_equal(rig->board->links[0].opened, 2);
    assert_int_equal(rings->requests.bytes[1], 0xa5);
    memset(rings, 0x5a, sizeof *rings);
    assert_true(stream_echo(&successor, 1000, 1000));
    successor.link->close(successor.link);
    neighbour.link->close(neighbour.link);
    munmap(rings, sizeof *rings);
    close(file);
}

static void a_client_that_rings_and_never_answers_holds_nobody_up(void **state)
{
    struct ring_pair *rings;
    int file = dial(*state);

    assert_int_equal(shm_take_over(file, &rings), 0);
    for (int i = 0; i < 2000; i++) {
        rings->client_sleeps = LINK_WRITABLE;
        assert_true(doorbell_ring(file));
    }
    assert_serves(*state);
    munmap(rings, sizeof *rings);
    close(file);
}

static void a_client_takes_neither_unsealed_memory_nor_another_greeting(void **state)
{
    int ends[2], memory = memfd_create("unsealed", 0);
    struct ring_pair *rings;

    (void)state;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(ftruncate(memory, sizeof *rings), 0);
    assert_true(shm_hand_over(ends[0], memory));
    assert_int_equal(shm_take_over(ends[1], &rings), EPROTO);
    assert_int_equal(write(ends[0], "sqlshield shm 2", 16), 16);
    assert_int_equal(shm_take_over(ends[1], &rings), EPROTO);
    close(memory);
    close(ends[0]);
    close(ends[1]);
}

static void a_server_that_never_answers_is_given_up(void **state)
{
    struct rig *rig = *state;
    struct ss_error error;
    struct link *link;
    struct hub *unstarted;

    hub_stop(rig->hub);
    assert_int_equal(hub_create(&(struct hub_settings){ .workers = 1, .links = 1 }, &unstarted, &error),
                     SS_OK);
    assert_int_equal(hub_listen(unstarted, &rig->url, &error), SS_OK);
    assert_int_equal(link_connect(&rig->url, 20, &link, &error), SS_HOST);
    assert_mentions(&error, "no answer came in time");
    hub_destroy(unstarted);
}

int run_shm_tests(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_memory_cannot_be_resized),
        RIG_TEST(a_scribbler_harms_only_itself_and_never_its_successor),
        RIG_TEST(a_client_that_rings_and_never_answers_holds_nobody_up),
        RIG_TEST(a_client_takes_neither_unsealed_memory_nor_another_greeting),
        RIG_TEST(a_server_that_never_answers_is_given_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
