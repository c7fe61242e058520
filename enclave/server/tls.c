#include "server/tls.h"

#include <string.h>

#include <openssl/err.h>

#include "common/ed25519.h"
#include "platform/untrusted.h"

enum {
    CLIENT_CERTIFICATE_BYTES_MAX = 4096,
    BYTES_A_CALL = 4 * RING_BYTES,
    BOUNCE_BYTES = 4096
};

#define BYTES_A_KEY ((uint64_t)1 << 35) /* a tenth of what RFC 8446 allows AES-GCM */

static BIO_METHOD *ring_method;

/* Bytes cross by way of a buffer that is aligned as they are in the ring: see platform/untrusted.h. */
struct bounce {
    _Alignas(8) uint8_t bytes[BOUNCE_BYTES + 8];
};

static uint8_t *aligned_as(struct bounce *bounce, struct span *span, size_t wanted)
{
    span->size = smaller(smaller(span->size, wanted), BOUNCE_BYTES);
    return bounce->bytes + (uintptr_t)span->untrusted_bytes % 8;
}

size_t tls_payload_ahead(const struct tls *tls)
{
    return record_is_payload(&tls->incoming) ? tls->incoming.body_left : 0;
}

void tls_pass_payload(struct tls *tls)
{
    tls->requests.position += tls_payload_ahead(tls);
    tls->incoming.body_left = 0;
}

void tls_take_back_replies(struct tls *tls, size_t size)
{
    tls->replies.position += size;
    tls->has_lent_replies = tls->awaits_room = false;
}

/* A header at a time and a body at a time, so that no byte of a payload is copied in. */
static int read_ring(BIO *bio, char *to, size_t capacity, size_t *size)
{
    struct tls *tls = BIO_get_data(bio);
    struct bounce bounce;

    for (*size = 0; !tls_payload_ahead(tls);) {
        struct span span = ring_readable(&tls->requests);
        size_t wanted = smaller(smaller(capacity - *size, tls->allowance), record_part_left(&tls->incoming));
        uint8_t *copy = aligned_as(&bounce, &span, wanted);

        if (!span.size || !copy_in(copy, span.untrusted_bytes, span.size))
            break;
        record_pass(&tls->incoming, copy, span.size);
        memcpy(to + *size, copy, span.size);
        *size += record_is_payload(&tls->incoming) ? 0 : span.size;
        tls->allowance -= span.size;
        ring_consume(&tls->requests, span.size);
    }
    return *size > 0;
}

static int write_ring(BIO *bio, const char *from, size_t wanted, size_t *size)
{
    struct tls *tls = BIO_get_data(bio);
    struct bounce bounce;

    for (*size = 0; *size < wanted && !tls->has_lent_replies;) {
        struct span span = ring_writable(&tls->replies);
        uint8_t *copy = aligned_as(&bounce, &span, wanted - *size);

        if (!span.size || !copy_out(span.untrusted_bytes, memcpy(copy, from + *size, span.size), span.size))
            break;
        *size += span.size;
        ring_produce(&tls->replies, span.size);
    }
    tls->awaits_room = *size < wanted;
    return *size > 0;
}

static long control_ring(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* Only its key counts, and LOG_IN judges that. */
static int accept_any_certificate(X509_STORE_CTX *chain, void *unused)
{
    (void)chain, (void)unused;
    return 1;
}

SSL_CTX *tls_context_create(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());

    if (!ring_method && (ring_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "ring"))) {
        BIO_meth_set_read_ex(ring_method, read_ring);
        BIO_meth_set_write_ex(ring_method, write_ring);
        BIO_meth_set_ctrl(ring_method, control_ring);
    }
    if (!context || !ring_method || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384") ||
        !SSL_CTX_set1_groups_list(context, "X25519") || !SSL_CTX_set1_sigalgs_list(context, "ed25519") ||
        !SSL_CTX_set_num_tickets(context, 0)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, accept_any_certificate, NULL);
    SSL_CTX_set_max_cert_list(context, CLIENT_CERTIFICATE_BYTES_MAX);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_NO_AUTO_CHAIN);
    return context;
}

bool tls_open(struct tls *tls, SSL_CTX *context, struct ring_pair *untrusted_rings)
{
    *tls = (struct tls){ .ssl = SSL_new(context),
                         .requests.ring = &untrusted_rings->requests,
                         .replies.ring = &untrusted_rings->replies,
                         .rekeys_at = BYTES_A_KEY };

    BIO *bio = tls->ssl ? BIO_new(ring_method) : NULL;
    if (bio) {
        BIO_set_data(bio, tls);
        BIO_set_init(bio, 1);
        /* An empty or a full ring is never the stream's end. */
        BIO_set_flags(bio, BIO_FLAGS_SHOULD_RETRY | BIO_FLAGS_READ | BIO_FLAGS_WRITE);
        SSL_set_bio(tls->ssl, bio, bio);
    }
    return bio != NULL;
}

void tls_close(struct tls *tls)
{
    if (tls->ssl && !tls->failed && !tls->awaits_room && !tls->has_lent_replies)
        SSL_shutdown(tls->ssl);
    SSL_free(tls->ssl);
    ERR_clear_error();
}

/* For a call that `succeeded` will judge, by the thread's error queue, which other sessions share. Looking is
 * much cheaper than clearing. */
static SSL *afresh(const struct tls *tls)
{
    if (ERR_peek_error())
        ERR_clear_error();
    return tls->ssl;
}

static bool succeeded(struct tls *tls, int result)
{
    int kind = SSL_get_error(tls->ssl, result);
    bool waits = kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE;

    tls->failed |= tls->requests.broken || tls->replies.broken || (result <= 0 && !waits);
    return result > 0 && !tls->failed;
}

bool tls_shake_hands(struct tls *tls)
{
    tls->allowance = BYTES_A_CALL;

    bool is_done = succeeded(tls, SSL_accept(afresh(tls)));
    tls->failed |= !is_done && record_is_payload(&tls->incoming);
    return is_done;
}

void tls_receive(struct tls *tls, struct writer *input, size_t size_max)
{
    tls->allowance = BYTES_A_CALL;
    while (input->size < size_max && !tls->failed &&
           ((!tls_payload_ahead(tls) && ring_readable(&tls->requests).size) || tls->requests.broken ||
            SSL_has_pending(tls->ssl))) {
        uint8_t *room = writer_reserve(input, SSL3_RT_MAX_PLAIN_LENGTH);
        size_t size = 0;

        tls->failed = !room;
        if (!room || !succeeded(tls, SSL_read_ex(afresh(tls), room, SSL3_RT_MAX_PLAIN_LENGTH, &size)))
            break;
        input->size += size;
    }
}

size_t tls_send(struct tls *tls, const uint8_t *bytes, size_t size)
{
    uint64_t traffic = tls->requests.position + tls->replies.position;
    size_t sent = 0, part = 0;

    if (traffic > tls->rekeys_at && !tls->awaits_room && SSL_key_update(tls->ssl, SSL_KEY_UPDATE_REQUESTED))
        tls->rekeys_at = traffic + BYTES_A_KEY;
    while (sent < size && !tls->failed &&
           succeeded(tls, SSL_write_ex(afresh(tls), bytes + sent, size - sent, &part)))
        sent += part;
    return sent;
}

bool tls_client_key(struct tls *tls, uint8_t key[PUBLIC_KEY_BYTES])
{
    const X509 *certificate = SSL_get0_peer_certificate(tls->ssl);
    const EVP_PKEY *shown = certificate ? X509_get0_pubkey(certificate) : NULL;
    bool has_key = public_bytes_of(shown, key);

    tls->failed |= !has_key && shown && EVP_PKEY_get_id(shown) == EVP_PKEY_ED25519;
    return has_key;
}
