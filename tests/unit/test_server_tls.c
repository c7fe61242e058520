/* The server's end of TLS, with OpenSSL's own client at the other end of the rings. */
#include <openssl/err.h>

#include "server/certificate.h"
#include "server/tls.h"
#include "support/testing.h"

#define WITH_CLIENT(name) cmocka_unit_test_setup_teardown(name, connect_client, hang_up)

static struct ring_pair rings;
static struct ring_end requests, replies;
static struct tls server;
static struct writer input;
static SSL *client;
static unsigned updates_heard, updates_answered;

static void count_key_updates(int is_sent, int version, int type, const void *message, size_t size, SSL *tls,
                              void *unused)
{
    (void)version, (void)size, (void)tls, (void)unused;
    if (type == SSL3_RT_HANDSHAKE && *(const uint8_t *)message == SSL3_MT_KEY_UPDATE)
        ++*(is_sent ? &updates_answered : &updates_heard);
}

static void carry_requests(void)
{
    struct span room = ring_writable(&requests);

    for (size_t size = 0;
         room.size && BIO_read_ex(SSL_get_wbio(client), room.untrusted_bytes, room.size, &size);
         room = ring_writable(&requests))
        ring_produce(&requests, size);
}

static void carry_replies(size_t most)
{
    for (struct span span; most && (span = ring_readable(&replies)).size; most -= span.size) {
        span.size = smaller(span.size, most);
        assert_int_equal(BIO_write(SSL_get_rbio(client), span.untrusted_bytes, (int)span.size), span.size);
        ring_consume(&replies, span.size);
    }
}

static int connect_client(void **state)
{
    static const uint8_t seed[SERVER_SEED_BYTES] = { 1 };
    SSL_CTX *ours = tls_context_create(), *theirs = SSL_CTX_new(TLS_client_method());
    EVP_PKEY *key = channel_key_create();

    (void)state;
    memset(&rings, 0, sizeof rings);
    requests = (struct ring_end){ .ring = &rings.requests };
    replies = (struct ring_end){ .ring = &rings.replies };
    assert_true(use_certificate(ours, key, seed, NULL, 0) && tls_open(&server, ours, &rings));
    client = SSL_new(theirs);
    assert_true(SSL_set1_groups_list(client, "X25519"));
    SSL_set_bio(client, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_msg_callback(client, count_key_updates);
    for (int flight = 0; flight < 2; flight++) {
        assert_int_equal(SSL_connect(client), flight ? 1 : -1);
        carry_requests();
        assert_int_equal(tls_shake_hands(&server), flight);
        carry_replies(SIZE_MAX);
    }
    EVP_PKEY_free(key);
    SSL_CTX_free(ours);
    SSL_CTX_free(theirs);
    return 0;
}

static int hang_up(void **state)
{
    (void)state;
    tls_close(&server);
    SSL_free(client);
    writer_free(&input);
    input = (struct writer){ 0 };
    return 0;
}

static void send_request(void)
{
    assert_int_equal(SSL_write(client, "?", 1), 1);
    carry_requests();
}

/* OpenSSL then wants to write its alert, which must not pass for an ordinary wait. */
TEST(a_changed_record_fails_though_the_alert_cannot_leave)
{
    server.has_lent_replies = true;
    send_request();
    rings.requests.bytes[requests.position - 1] ^= 1;
    tls_receive(&server, &input, SIZE_MAX);
    assert_true(server.failed);
    assert_int_equal(input.size, 0);
}

TEST(an_error_that_another_session_left_does_not_end_a_wait)
{
    send_request();
    rings.requests.written--;
    ERR_raise(ERR_LIB_SSL, SSL_R_DECRYPTION_FAILED_OR_BAD_RECORD_MAC);
    tls_receive(&server, &input, SIZE_MAX);
    server.has_lent_replies = true;
    ERR_raise(ERR_LIB_SSL, SSL_R_DECRYPTION_FAILED_OR_BAD_RECORD_MAC);
    assert_int_equal(tls_send(&server, (const uint8_t *)"!", 1), 0);
    assert_false(server.failed);

    rings.requests.written++;
    tls_take_back_replies(&server, 0);
    tls_receive(&server, &input, SIZE_MAX);
    assert_int_equal(input.size, 1);
    assert_int_equal(tls_send(&server, (const uint8_t *)"!", 1), 1);
}

/* The ring of replies is often full, so updates fall between the parts of a write, and are cut themselves. */
TEST(keys_are_renewed_both_ways_and_no_byte_is_lost)
{
    static uint8_t stream[16 * RING_BYTES], heard[sizeof stream + 1];
    size_t offered = 0, sent = 0, received = 0, asked = 0;
    uint64_t seed = 1;

    for (size_t i = 0; i < sizeof stream; i++)
        stream[i] = (uint8_t)random_below(&seed, 256);
    for (; received < sizeof stream; asked++) {
        if (random_below(&seed, 4) == 0)
            server.rekeys_at = 0;
        send_request();
        tls_receive(&server, &input, SIZE_MAX);
        if (sent == offered)
            offered = smaller(offered + random_below(&seed, 4000), sizeof stream);
        sent += tls_send(&server, stream + sent, offered - sent);
        assert_false(server.failed);
        carry_replies(random_below(&seed, random_below(&seed, 2) ? 20 : 4000));
        for (size_t size = 0; SSL_read_ex(client, heard + received, sizeof heard - received, &size);)
            received += size;
        assert_int_equal(SSL_get_error(client, 0), SSL_ERROR_WANT_READ);
    }
    tls_receive(&server, &input, SIZE_MAX);
    assert_int_equal(input.size, asked);
    assert_int_equal(received, sizeof stream);
    assert_memory_equal(heard, stream, sizeof stream);
    assert_true(updates_heard > 50 && updates_answered > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CLIENT(a_changed_record_fails_though_the_alert_cannot_leave),
        WITH_CLIENT(an_error_that_another_session_left_does_not_end_a_wait),
        WITH_CLIENT(keys_are_renewed_both_ways_and_no_byte_is_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
