#include "allocation/caller.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "allocation/scarcity.h"
#include "common/board.h"
#include "common/ed25519.h"
#include "common/host_calls.h"
#include "common/records.h"
#include "common/secret.h"
#include "sqlshield_u.h"
#include "support/testing.h"

enum {
    FRAME_BYTES_MAX = 128 * 1024,
    SHIFTS_MAX = 100
};

struct heard heard;

static struct board board;
static struct link_words *const link = board.links;
static struct ring_end requests, replies;
static SSL *guest;
static uint64_t session;
static struct writer request;
static struct reader enclosed;

static void hear(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        heard.digest = (heard.digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3 + 1;
}

static void pass_over(struct reader *reply, size_t bytes, uint32_t strings)
{
    read_bytes(reply, bytes);
    while (strings-- && !reply->failed)
        read_string(reply, NULL);
}

static void read_item(enum reply_item item, struct reader *reply)
{
    const uint8_t *start = reply->next;

    switch (item) {
    case ITEM_ERROR:
        read_error(reply, &heard.error);
        break;
    case ITEM_STATEMENT:
        heard.statement = read_u32(reply);
        pass_over(reply, sizeof(uint32_t) + 2, 0);
        pass_over(reply, 0, read_u32(reply));
        break;
    case ITEM_COLUMNS:
        pass_over(reply, 0, 2 * (heard.column_count = read_u32(reply)));
        break;
    case ITEM_ROW:
        for (uint32_t column = 0; column < heard.column_count; column++)
            read_value(reply);
        break;
    case ITEM_IMAGE:
        read_u64(reply); /* fall through */
    case ITEM_VALUE:
        pass_over(reply, read_u32(reply), 0);
        break;
    case ITEM_SESSION:
        pass_over(reply, sizeof(uint64_t), 1);
        pass_over(reply, 1 + sizeof(uint64_t), 1);
        pass_over(reply, 1, 0);
        break;
    case ITEM_DATABASE:
        pass_over(reply, DATABASE_ID_BYTES + sizeof(uint64_t) + 3, 0);
        break;
    case ITEM_KEY:
        pass_over(reply, sizeof(uint32_t) + KEY_NAME_BYTES + sizeof(uint64_t) + 2, 1);
        break;
    case ITEM_USER:
        pass_over(reply, 0, 1);
        pass_over(reply, 2 + PUBLIC_KEY_BYTES + sizeof(uint64_t), 0);
        break;
    case ITEM_SERVER:
        pass_over(reply, PUBLIC_KEY_BYTES + 1, 0);
        break;
    case ITEM_PROGRESS:
        pass_over(reply, 2 * sizeof(uint64_t), 0);
        break;
    case ITEM_MORE:
        heard.has_more = true;
        break;
    default:
        assert_true(item == ITEM_NOTICE || item == ITEM_DELETED);
        pass_over(reply, 0, item == ITEM_NOTICE);
    }
    if (item == ITEM_ROW || item == ITEM_VALUE || item == ITEM_USER || item == ITEM_DELETED)
        hear(start - 1, 1 + (size_t)(reply->next - start));
    else if (item == ITEM_KEY)
        hear(start, sizeof(uint32_t) + 1 + KEY_NAME_BYTES);
}

static ss_status read_reply(const uint8_t *bytes, size_t size)
{
    struct reader reply = reader_of(bytes, size);

    assert_int_equal(read_u32(&reply), size - WIRE_HEADER_SIZE);
    if (read_u8(&reply) == FRAME_GOODBYE)
        read_error(&reply, &heard.error);
    else
        for (enum reply_item item = read_u8(&reply); item != ITEM_END; item = read_u8(&reply))
            read_item(item, &reply);
    assert_false(reply.failed);
    return heard.error.status;
}

/* Until the server has nothing more to do. False if it has hung up. */
static bool let_server_work(void)
{
    struct span span;
    int size = 0;

    while ((span = ring_writable(&requests)).size &&
           (size = BIO_read(SSL_get_wbio(guest), span.untrusted_bytes, (int)span.size)) > 0)
        ring_produce(&requests, (size_t)size);
    for (unsigned shifts = 0; link_is_ready(&board, 0); shifts++) {
        uint32_t wants_settling = 0;

        assert_true(shifts < SHIFTS_MAX);
        assert_ok(INSIDE(ecall_server_work(0, 1, &wants_settling)));
        if (atomic_exchange(&link->haul.is_ordered, 0) && link->haul.payload)
            read_into(&enclosed, link->haul.payload, link->haul.size);
        if (wants_settling)
            (void)INSIDE(ecall_server_settle(false, heard.error.message, sizeof heard.error.message));
        for (; (span = ring_readable(&replies)).size; ring_consume(&replies, span.size))
            BIO_write(SSL_get_rbio(guest), span.untrusted_bytes, (int)span.size);
    }
    return link->finished != link->opened;
}

static ss_status ask_as_guest(uint8_t *bytes)
{
    size_t size = 0, part = 0;

    SSL_write(guest, request.bytes, (int)request.size);
    if (enclosed.left) {
        BIO_write(SSL_get_wbio(guest), (uint8_t[]){ RECORD_PAYLOAD, (uint8_t)enclosed.left, 0, 0, 0 },
                  RECORD_HEADER_BYTES);
        BIO_write(SSL_get_wbio(guest), enclosed.next, (int)enclosed.left);
    }

    bool is_connected = let_server_work();
    while (SSL_read_ex(guest, bytes + size, FRAME_BYTES_MAX - size, &part))
        size += part;
    ERR_clear_error();

    struct reader header = reader_of(bytes, size);
    bool is_whole = WIRE_HEADER_SIZE + (size_t)read_u32(&header) <= size;
    if (!is_whole && is_connected)
        fail_msg("the server neither answers nor hangs up");
    return is_whole ? read_reply(bytes, size) : SS_NOMEM;
}

static ss_status ask_locally(uint8_t *bytes)
{
    size_t sent = 0, taken = 0, given = 0;

    for (; !given; sent += taken) {
        assert_ok(INSIDE(ecall_session_exchange(session, request.bytes + sent, request.size - sent, bytes,
                                                FRAME_BYTES_MAX, &taken, &given)));
        assert_true(taken || given);
    }
    return read_reply(bytes, given);
}

struct writer *caller_request(enum frame_type type)
{
    static uint8_t bytes[4096];

    request = writer_into(bytes, sizeof bytes);
    frame_begin(&request, type);
    enclosed.left = 0;
    return &request;
}

void caller_enclose(const uint8_t *payload, size_t size)
{
    assert_true(size <= UINT8_MAX);
    enclosed = reader_of(payload, size);
}

ss_status caller_ask(void)
{
    static uint8_t bytes[FRAME_BYTES_MAX];

    frame_end(&request, 0);
    assert_false(request.failed);
    heard.error = (struct ss_error){ 0 };
    heard.has_more = false;
    return guest ? ask_as_guest(bytes) : session ? ask_locally(bytes) : SS_INVALID;
}

void caller_hang_up(void)
{
    if (session)
        assert_ok(INSIDE(ecall_session_close(session)));
    link->hung_up = link->opened;
    if (guest)
        assert_false(let_server_work());
    SSL_free(guest);
    guest = NULL;
    session = 0;
}

ss_status caller_begin_locally(void)
{
    static const uint64_t never_cancelled;

    caller_hang_up();
    return INSIDE(ecall_session_open(&never_cancelled, &session));
}

static EVP_PKEY *key_pair(uint8_t identity)
{
    const uint8_t seed[PUBLIC_KEY_BYTES] = { identity };

    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, sizeof seed);
}

void caller_public_key(uint8_t identity, uint8_t key[PUBLIC_KEY_BYTES])
{
    EVP_PKEY *pair = key_pair(identity);

    assert_true(public_bytes_of(pair, key));
    EVP_PKEY_free(pair);
}

static SSL *tls_for(uint8_t identity)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *tls = SSL_new(context);
    EVP_PKEY *pair = key_pair(identity);
    X509 *certificate = X509_new();

    assert_true(X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 0) && X509_set_pubkey(certificate, pair) &&
                X509_sign(certificate, pair, NULL) && SSL_use_cert_and_key(tls, certificate, pair, NULL, 1));
    assert_true(SSL_set1_groups_list(tls, "X25519"));
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    X509_free(certificate);
    EVP_PKEY_free(pair);
    SSL_CTX_free(context);
    return tls;
}

ss_status caller_begin_as_guest(uint8_t identity)
{
    struct ring_pair *rings = board.rings;

    caller_hang_up();
    guest = tls_for(identity);
    rings->requests.written = rings->requests.read = rings->replies.written = rings->replies.read = 0;
    requests = (struct ring_end){ .ring = &rings->requests };
    replies = (struct ring_end){ .ring = &rings->replies };
    link->called = board.link_count = 1;
    link->opened++;
    SSL_connect(guest);
    return let_server_work() && SSL_connect(guest) == 1 && let_server_work() ? SS_OK : SS_NOMEM;
}

ss_status caller_start_server(void)
{
    return INSIDE(ecall_server_start(&board, NULL, 0));
}

ss_status caller_stop_server(void)
{
    caller_hang_up();
    return INSIDE(ecall_server_stop(heard.error.message, sizeof heard.error.message));
}
