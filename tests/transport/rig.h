/* rig.h: a hub with an echo engine, and what a client does with it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "link/clock.h"
#include "link/link.h"
#include "transport/echo.h"

/* Only a failing test waits so long. */
enum {
    PATIENCE_MILLISECONDS = 60000
};

#define AWAIT(condition)                                                                                     \
    for (uint64_t await_end = deadline_after(PATIENCE_MILLISECONDS); !(condition); usleep(500))              \
    assert_true(clock_now() < await_end)

struct rig {
    struct url url;
    struct hub *hub;
    struct board *board;
    struct echo *echo;
};

/* Where the tests that run now listen. */
extern struct url rig_url;

/* A test that needs other settings calls rig_restart. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
void rig_restart(struct rig *rig, struct hub_settings settings);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

struct url url_of(const char *text);
struct link *connect_to(const struct rig *rig);
uint64_t connections_of(const struct rig *rig);
void assert_mentions(const struct ss_error *error, const char *words);

/* A stream whose every byte follows from its seed and position. These assert nothing, so any thread may call
 * them. */
struct stream {
    struct link *link;
    uint64_t seed, sent, received;
    struct ss_error error;
};

/* Once each, without waiting. False if the link failed, or if a byte that came back was wrong. */
bool stream_send(struct stream *stream, uint64_t size);
bool stream_receive(struct stream *stream, uint64_t size);
/* Sends `size` more bytes, in pieces of at most `piece`, and receives all that was ever sent. */
bool stream_echo(struct stream *stream, uint64_t size, size_t piece);

/* Sends until the rings and all that lies between them are full. */
void fill(const struct rig *rig, struct stream *stream);
void send_text(struct link *link, const char *text);
/* All that comes before the hang-up, which it awaits. */
void assert_last_words(struct link *link, const char *words);
/* By a connection of its own. */
void assert_serves(const struct rig *rig);

int run_suite(void);
int run_tcp_tests(void);
int run_shm_tests(void);
int run_rdma_tests(void);
int run_url_tests(void);
int run_pace_tests(void);
