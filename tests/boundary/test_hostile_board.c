/* The server's ECALLs as a hostile host would make them, and lies on the board. The test is the host and the
 * clients too, which speak TLS straight into the rings. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <openssl/ssl.h>

#include "channel/link_bio.h"
#include "client/serve.h"
#include "common/board.h"
#include "link/internal.h"
#include "support/hostile.h"
#include "support/sql.h"
#include "support/temporary_home.h"

enum {
    PEERS = 4,
    THREADS = 3,
    ROUNDS = 30,
    HOUR = 3600000
};

struct peer {
    struct link link;
    struct link_end end;
    struct ring_end requests, replies;
    struct link_words *words;
    SSL *tls;
    uint8_t reply[SS_MESSAGE_MAX];
};

static struct board *board;
static struct peer peers[PEERS];
static struct user_info owner = { .name = "owner" };
static SSL_CTX *owner_context;
static _Thread_local char text[SS_MESSAGE_MAX];

static ss_status start(void)
{
    return PRODUCT(ecall_server_start, board, NULL, 0);
}

static ss_status work(uint32_t links_max)
{
    uint32_t wants_settling = 0;

    return PRODUCT(ecall_server_work, 0, links_max, &wants_settling);
}

static ss_status settle(bool is_tick)
{
    return PRODUCT(ecall_server_settle, is_tick, text, sizeof text);
}

static ss_status stop(void)
{
    return PRODUCT(ecall_server_stop, text, sizeof text);
}

static ss_status make_report(void)
{
    uint8_t target[SGX_TARGET_INFO_BYTES] = { 0 }, report[SGX_REPORT_BYTES];

    return PRODUCT(ecall_server_report, target, report);
}

static ss_status hand_over(const char *name)
{
    const struct client_options options = { .heap_size = 2 * (uint64_t)TEST_HEAP_SIZE,
                                            .purpose = PURPOSE_SERVE,
                                            .creates = true };
    const struct serve_request request = { { PEERS, THREADS, MIB, 8 * MIB, HOUR, HOUR, HOUR, 4 * MIB },
                                           .owners = &owner,
                                           .owner_count = 1 };
    struct client *client = NULL;
    struct served served;
    struct ss_error error;

    if (client_open(name, &options, &client, &error))
        fail_msg("%s", error.message);

    ss_status status = client_serve(client, &request, &served);
    client_close(client);
    return status;
}

static void clear_board(void)
{
    assert_int_equal(madvise(board, sizeof *board, MADV_DONTNEED), 0);
    board->link_count = PEERS;
}

static void serve(void)
{
    clear_board();
    assert_ok(hand_over("a.db"));
    assert_ok(start());
}

static ss_status send_to_ring(struct link *link, const void *bytes, size_t size, size_t *sent,
                              struct ss_error *error)
{
    (void)error;
    *sent = link_copy_to(&((struct peer *)link)->requests, bytes, size);
    return SS_OK;
}

static ss_status receive_from_ring(struct link *link, void *bytes, size_t capacity, size_t *received,
                                   struct ss_error *error)
{
    (void)error;
    *received = link_copy_from(&((struct peer *)link)->replies, bytes, capacity);
    return SS_OK;
}

static bool is_closed(const struct peer *peer)
{
    return peer->words->finished == peer->words->opened;
}

/* After a call of the peer's TLS that has to wait. */
static void let_the_server_answer(struct peer *peer, int result)
{
    uint64_t pickups = board->pickups;

    assert_int_equal(SSL_get_error(peer->tls, result), SSL_ERROR_WANT_READ);
    assert_ok(work(0));
    assert_ok(settle(false));
    assert_ok(work(0));
    assert_true(board->pickups != pickups || ring_readable(&peer->replies).size);
    peer->end.is_drained = false;
}

static void receive(struct peer *peer, size_t size)
{
    assert_in_range(size, 1, sizeof peer->reply);
    for (size_t have = 0, more = 0; have < size; have += more)
        while (!SSL_read_ex(peer->tls, peer->reply + have, size - have, &more))
            let_the_server_answer(peer, 0);
}

/* Its first item. */
static enum reply_item receive_reply(struct peer *peer)
{
    struct reader header = reader_of(peer->reply, WIRE_HEADER_SIZE);

    receive(peer, WIRE_HEADER_SIZE);
    receive(peer, read_u32(&header));
    return peer->reply[0];
}

static void send_frames(struct peer *peer, struct writer *frames)
{
    assert_int_equal(SSL_write(peer->tls, frames->bytes, (int)frames->size), frames->size);
    writer_free(frames);
}

static void send_sql(struct peer *peer, const char *sql)
{
    static const uint8_t execute[] = { 8, 0, 0, 0, FRAME_EXECUTE, 1, 0, 0, 0, 0, 0, 0, 0 };
    static const uint8_t finish[] = { 4, 0, 0, 0, FRAME_FINISH, 1, 0, 0, 0 };
    struct writer frames = { 0 };

    frame_begin(&frames, FRAME_PREPARE);
    write_text(&frames, sql);
    frame_end(&frames, 0);
    write_bytes(&frames, execute, sizeof execute);
    write_bytes(&frames, finish, sizeof finish);
    send_frames(peer, &frames);
}

/* The first value of the first row, or 0 if there is none. */
static int64_t ask(struct peer *peer, const char *sql)
{
    struct reader row = reader_of(peer->reply + 1, sizeof peer->reply - 1);

    send_sql(peer, sql);
    assert_int_equal(receive_reply(peer), ITEM_STATEMENT);
    assert_int_not_equal(receive_reply(peer), ITEM_ERROR);
    return peer->reply[0] == ITEM_ROW ? read_value(&row).integer : 0;
}

static struct peer *log_in(size_t link)
{
    struct peer *peer = &peers[link];
    struct ring_pair *rings = &board->rings[link];
    struct writer frame = { 0 };

    SSL_free(peer->tls);
    *peer = (struct peer){ .link = { .send = send_to_ring, .receive = receive_from_ring },
                           .end.link = &peer->link,
                           .requests.ring = &rings->requests,
                           .replies.ring = &rings->replies,
                           .words = &board->links[link],
                           .tls = SSL_new(owner_context) };

    BIO *bio = link_bio_new(&peer->end);
    SSL_set_bio(peer->tls, bio, bio);
    rings->requests.written = rings->requests.read = rings->replies.written = rings->replies.read = 0;
    peer->words->kind = UINT64_MAX;
    memset(peer->words->peer, '%', PEER_BYTES);
    peer->words->called = 1;
    peer->words->opened++;
    for (int result; (result = SSL_connect(peer->tls)) != 1;)
        let_the_server_answer(peer, result);
    frame_begin(&frame, FRAME_LOG_IN);
    write_u32(&frame, WIRE_VERSION);
    write_u8(&frame, PURPOSE_WRITE);
    write_text(&frame, "");
    write_u8(&frame, CREDENTIAL_KEY);
    write_text(&frame, "");
    frame_end(&frame, 0);
    send_frames(peer, &frame);
    assert_int_equal(receive_reply(peer), ITEM_SESSION);
    return peer;
}

static void assert_no_server(void)
{
    assert_int_equal(make_report(), SS_INVALID);
    assert_int_equal(start(), SS_INVALID);
    assert_int_equal(work(0), SS_INVALID);
    assert_int_equal(settle(true), SS_INVALID);
    assert_ok(stop());
}

TEST(calls_out_of_order_or_twice_are_refused)
{
    assert_no_server(); /* nor has the enclave started */
    assert_ok(hand_over("a.db"));
    assert_int_equal(work(0), SS_INVALID);
    assert_int_equal(settle(true), SS_INVALID);
    assert_ok(stop());
    assert_no_server();

    serve();
    struct peer *peer = log_in(0);
    assert_int_equal(start(), SS_INVALID);
    assert_int_equal(make_report(), SS_INVALID);
    assert_int_equal(hand_over("b.db"), SS_BUSY);
    ask(peer, "CREATE TABLE t AS SELECT 7 AS n");
    ask(peer, "BEGIN");
    ask(peer, "DELETE FROM t");
    assert_ok(stop());
    assert_no_server();

    serve();
    assert_int_equal(ask(log_in(0), "SELECT n FROM t"), 7);
    assert_ok(stop());
}

TEST(bad_pointers_are_refused_and_the_server_goes_on)
{
    static uint8_t quote[QUOTE_BYTES_MAX + 1];
    uint8_t *inside = enclave_address();
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    void *const bad[] = { NULL,
                          KERNEL_ADDRESS,
                          (void *)(UINTPTR_MAX - 4095),
                          (uint8_t *)board + 64,
                          inside,
                          inside ? inside - 64 * MIB : NULL /* starts outside and ends within */ };
    /* NOLINTEND(performance-no-int-to-ptr) */

    clear_board();
    assert_ok(hand_over("a.db"));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(PRODUCT(ecall_server_start, bad[i], NULL, 0), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_start, board, quote, sizeof quote), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_start, board, inside, 16), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_report, inside, quote), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_report, quote, inside), SS_INVALID);
    assert_ok(PRODUCT(ecall_server_start, board, quote, QUOTE_BYTES_MAX));
    assert_int_equal(PRODUCT(ecall_server_work, 0, 0, NULL), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_work, 0, 0, (uint32_t *)inside), SS_INVALID);
    assert_ok(PRODUCT(ecall_server_settle, UINT32_MAX, NULL, sizeof text));
    assert_int_equal(ask(log_in(0), "SELECT length(peer) FROM sqlshield_sessions"), PEER_BYTES - 1);
    assert_ok(PRODUCT(ecall_server_stop, NULL, sizeof text));

    memset(text, 'x', 4);
    assert_int_equal(PRODUCT(ecall_server_settle, 0, text, 0), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_server_settle, 0, text, 3), SS_INVALID);
    assert_memory_equal(text, "no\0x", 4);
}

TEST(an_impossible_count_closes_its_link_and_no_other)
{
    const uint64_t errors[] = { RING_BYTES + 1, (uint64_t)1 << 32, (uint64_t)1 << 63,
                                -(uint64_t)RING_BYTES - 1 };

    serve();
    struct peer *bystander = log_in(0);
    ask(bystander, "CREATE TABLE t AS SELECT 7 AS n");
    for (size_t i = 0; i < 2 * COUNT_OF(errors); i++) {
        struct peer *peer = log_in(1);

        ask(peer, "BEGIN");
        ask(peer, "DELETE FROM t");
        send_sql(peer, "SELECT 1");
        *(i % 2 ? &peer->requests.ring->written : &peer->replies.ring->read) += errors[i / 2];
        assert_ok(work(0));
        assert_true(is_closed(peer));
        assert_int_equal(ask(bystander, "UPDATE t SET n = n RETURNING n"), 7);
    }
    assert_ok(stop());
}

/* The threads return NULL unless a call gave a status that it should never give. */
static void join(pthread_t thread)
{
    void *failure = NULL;

    assert_ok(pthread_join(thread, &failure));
    assert_null(failure);
}

static void *work_once(void *failure)
{
    return work(0) ? failure : NULL;
}

TEST(it_does_not_stop_under_a_worker)
{
    pthread_t worker;

    serve();
    struct peer *peer = log_in(0);
    send_sql(peer, "SELECT count(*) FROM generate_series(1, 1 << 62)");
    assert_ok(pthread_create(&worker, NULL, work_once, peer));
    while (!peer->words->attended)
        sched_yield();
    assert_int_equal(stop(), SS_BUSY);
    peer->words->attended = 0; /* which invites a second worker to the same link */
    peer->words->called = 1;
    assert_ok(work(1));
    peer->words->hung_up = peer->words->opened;
    while (!is_closed(peer))
        board->now++;
    join(worker);
    assert_ok(stop());
}

/* Leaves every peer with transfers on their way, each of which keeps the sum at 0. */
static void open_for_business(void)
{
    serve();
    for (size_t link = 0; link < PEERS; link++)
        ask(log_in(link), "CREATE TABLE IF NOT EXISTS t AS SELECT 0 AS n FROM generate_series(1, 2)");
    for (size_t i = 0; i < 3 * (size_t)PEERS; i++) {
        struct peer *peer = &peers[i % PEERS];

        send_sql(peer, "UPDATE t SET n = n + iif(rowid = 1, 1, -1)");
        send_sql(peer, "SELECT zeroblob(50000)");
    }
}

/* Returns how many transfers there have been. */
static int64_t audit_and_stop(void)
{
    struct peer *auditor = log_in(0);
    int64_t transfers = ask(auditor, "UPDATE t SET n = n WHERE rowid = 1 RETURNING n");

    assert_int_equal(ask(auditor, "SELECT sum(n) FROM t"), 0);
    assert_int_equal(ask(auditor, "SELECT count(*) FROM sqlshield_sessions"), 1);
    assert_int_equal(ask(auditor, "SELECT count(*) FROM sqlshield_violations"), 0);
    assert_ok(stop());
    return transfers;
}

static void *call_at_random(void *seed)
{
    for (unsigned i = 0; i < 100; i++) {
        uint64_t choice = random_below(seed, 40);
        ss_status status = choice < 20   ? work(1)
                           : choice < 30 ? settle(choice % 2)
                           : choice < 35 ? start()
                           : choice < 39 ? make_report()
                                         : stop();

        if (status != SS_OK && status != SS_INVALID && status != SS_BUSY)
            return seed;
    }
    return NULL;
}

TEST(calls_that_race_are_kept_apart)
{
    uint64_t seeds[THREADS] = { 1, 2, 3 };
    pthread_t threads[THREADS];

    for (unsigned round = 0; round < ROUNDS; round++) {
        if (round % 2)
            open_for_business();
        else
            assert_ok(hand_over("a.db"));
        for (size_t i = 0; i < THREADS; i++)
            assert_ok(pthread_create(&threads[i], NULL, call_at_random, &seeds[i]));

        ss_status status = hand_over("b.db");
        for (size_t i = 0; i < THREADS; i++)
            join(threads[i]);
        assert_true(status == SS_OK || status == SS_BUSY);
        assert_ok(stop());
        clear_board();
    }
    serve();
    audit_and_stop();
}

static _Atomic bool is_dismissed;

static void *work_until_dismissed(void *failure)
{
    for (unsigned i = 0; !is_dismissed; i++, sched_yield())
        if (work(PEERS) || settle(i % 16 == 0))
            return failure;
    return NULL;
}

static void tell_a_lie(uint64_t *seed)
{
    /* Also about a link that nobody has opened. */
    size_t link = random_below(seed, 8) ? random_below(seed, PEERS) : LINKS_MAX - 1;
    struct link_words *words = &board->links[link];
    struct ring *requests = &board->rings[link].requests, *replies = &board->rings[link].replies;
    _Atomic uint64_t *const targets[] = { &board->now,          &board->link_count, &board->stopping,
                                          &board->pickups,      &words->opened,     &words->hung_up,
                                          &words->finished,     &words->called,     &words->due,
                                          &words->seen_written, &words->seen_read,  &words->attended,
                                          &requests->written,   &requests->read,    &replies->written,
                                          &replies->read };
    _Atomic uint64_t *target = targets[random_below(seed, COUNT_OF(targets))];
    uint64_t truth = *target, distance = random_below(seed, 2 * (uint64_t)RING_BYTES);
    const uint64_t lies[] = {
        0, 1, UINT64_MAX, truth + 1, truth - 1, truth + distance, truth - distance, truth + RING_BYTES, *seed
    };

    replies->read = replies->written; /* so that there is more to do */
    *target = lies[random_below(seed, COUNT_OF(lies))];
    assert_ok(work(1));
    if (random_below(seed, 4))
        *target = truth;
}

/* Whatever went before, an honest host gets every link back. */
static void hang_up_on_all(void)
{
    clear_board();
    board->link_count = LINKS_MAX;
    for (struct link_words *words = board->links; words < board->links + LINKS_MAX; words++)
        words->opened = words->hung_up = 1;
    assert_ok(work(0));
    for (size_t link = 0; link < LINKS_MAX; link++)
        assert_int_equal(board->links[link].finished, 1);
}

TEST(nonsense_on_the_board_only_denies_service)
{
    pthread_t threads[THREADS - 1];
    int64_t transfers = 0;

    for (uint64_t round = 0, seed = 0; round < ROUNDS; seed = ++round) {
        open_for_business();
        is_dismissed = false;
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_ok(pthread_create(&threads[i], NULL, work_until_dismissed, threads));
        for (unsigned i = 0; i < 300; i++)
            tell_a_lie(&seed);
        is_dismissed = true;
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            join(threads[i]);
        hang_up_on_all();
        transfers = audit_and_stop();
    }
    assert_in_range(transfers, 1, 3 * PEERS * ROUNDS);
}

static int set_up(void **state)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    X509 *certificate = X509_new();
    struct ss_error error;

    (void)state;
    board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    owner_context = SSL_CTX_new(TLS_client_method());

    bool is_ready = board != MAP_FAILED && !image_load(IMAGE_PRODUCT, &error) &&
                    public_bytes_of(key, owner.public_key) &&
                    X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                    X509_gmtime_adj(X509_getm_notAfter(certificate), 0) &&
                    X509_set_pubkey(certificate, key) && X509_sign(certificate, key, NULL) &&
                    SSL_CTX_use_cert_and_key(owner_context, certificate, key, NULL, 1);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return !is_ready;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(calls_out_of_order_or_twice_are_refused),
        HOME_TEST(bad_pointers_are_refused_and_the_server_goes_on),
        HOME_TEST(an_impossible_count_closes_its_link_and_no_other),
        HOME_TEST(it_does_not_stop_under_a_worker),
        HOME_TEST(calls_that_race_are_kept_apart),
        HOME_TEST(nonsense_on_the_board_only_denies_service),
    };

    return cmocka_run_group_tests(tests, set_up, NULL);
}
