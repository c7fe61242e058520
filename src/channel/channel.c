/* channel.c (untrusted): a small request costs one record and one send, and its reply one wait and one
 * receive. The trust judges the server's certificate as it arrives, before the client's flight is made. */
#include "channel/channel.h"

#include <stdlib.h>
#include <time.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "channel/link_bio.h"

enum {
    READ_AHEAD_BYTES = 64 * 1024
};

struct channel {
    struct transport transport;
    struct link_end end;
    SSL *tls;
    struct writer gathered;
    struct url_text url;
    int time_limit;
    int64_t deadline; /* 0 once the limit is lifted */
    bool has_failed;
};

struct verdict {
    struct trust *trust;
    bool is_accepted;
    struct ss_error refusal;
};

static int64_t milliseconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static ss_status await(struct channel *channel, unsigned events, struct ss_error *error)
{
    int64_t left = channel->deadline ? channel->deadline - milliseconds_now() : -1;

    if (channel->deadline && left <= 0)
        return ss_fail(
            error, SS_HOST,
            "%s did not answer within %g s: the server is overloaded, or something else listens there",
            channel->url.text, channel->time_limit / 1000.0);
    channel->end.link->wait(channel->end.link, events, (int)left);
    channel->end.is_drained = false;
    return SS_OK;
}

/* Once keys are agreed, a record that one side cannot accept is not the one that the other sent. */
static bool shows_tampering(const struct channel *channel, int reason)
{
    if (reason == SSL_R_DECRYPTION_FAILED_OR_BAD_RECORD_MAC || reason == SSL_R_SSLV3_ALERT_BAD_RECORD_MAC ||
        reason == SSL_R_BAD_SIGNATURE || reason == SSL_R_DIGEST_CHECK_FAILED)
        return true;
    return SSL_get0_peer_certificate(channel->tls) && reason != ERR_GET_REASON(ERR_R_MALLOC_FAILURE) &&
           reason != SSL_R_TLSV1_ALERT_INTERNAL_ERROR;
}

static ss_status explain(struct channel *channel, int kind, struct ss_error *error)
{
    unsigned long code = ERR_peek_last_error();
    const char *reason = ERR_reason_error_string(code), *url = channel->url.text;

    ERR_clear_error();
    channel->has_failed = true;
    reason = reason ? reason : "no reason given";
    if (channel->end.failure.status)
        return (*error = channel->end.failure).status;
    if (kind == SSL_ERROR_ZERO_RETURN)
        return ss_fail(error, SS_HOST, "the server at %s closed the connection", url);
    if (shows_tampering(channel, ERR_GET_REASON(code)))
        return ss_fail(
            error, SS_VIOLATION,
            "integrity violation: the traffic with %s was changed, replayed or reordered on its way "
            "(TLS: %s), so the connection was ended. Suspect the network or the server's host",
            url, reason);
    return ss_fail(
        error, SS_HOST,
        "TLS with %s failed (%s): no sqlshield server listens there, or the traffic was changed on "
        "its way",
        url, reason);
}

/* Adds to `events` what a TLS call that returned `result` is waiting for, unless it has failed. */
static ss_status note_outcome(struct channel *channel, int result, unsigned *events, struct ss_error *error)
{
    int kind = SSL_get_error(channel->tls, result);

    if (kind == SSL_ERROR_WANT_READ)
        *events |= LINK_READABLE;
    else if (kind == SSL_ERROR_WANT_WRITE)
        *events |= LINK_WRITABLE;
    else if (kind != SSL_ERROR_NONE)
        return explain(channel, kind, error);
    return SS_OK;
}

/* SSL_get_error needs an empty queue, and looking is much cheaper than clearing. */
static void forget_old_errors(void)
{
    if (ERR_peek_error())
        ERR_clear_error();
}

static ss_status try_sending(struct channel *channel, struct transfer *transfer, unsigned *events,
                             struct ss_error *error)
{
    forget_old_errors();
    return note_outcome(channel,
                        SSL_write_ex(channel->tls, transfer->to_send, transfer->send_size, &transfer->sent),
                        events, error);
}

static ss_status try_receiving(struct channel *channel, struct transfer *transfer, unsigned *events,
                               struct ss_error *error)
{
    if (channel->end.is_drained && !SSL_has_pending(channel->tls)) {
        *events |= LINK_READABLE;
        return SS_OK;
    }
    forget_old_errors();
    return note_outcome(
        channel,
        SSL_read_ex(channel->tls, transfer->to_receive, transfer->receive_capacity, &transfer->received),
        events, error);
}

static ss_status channel_exchange(struct transport *transport, struct transfer *transfer,
                                  struct ss_error *error)
{
    struct channel *channel = (struct channel *)transport;
    unsigned events = 0;
    uint64_t payload_before = channel->end.payload_received;

    transfer->sent = transfer->received = 0;
    if (transfer->send_size && try_sending(channel, transfer, &events, error))
        return error->status;
    if (!transfer->sent && transfer->receive_capacity && try_receiving(channel, transfer, &events, error))
        return error->status;
    return transfer->sent || transfer->received || channel->end.payload_received > payload_before
               ? SS_OK
               : await(channel, events, error);
}

/* They go in one piece, so that the server meets both in one visit. */
static ss_status channel_send_with_payload(struct transport *transport, struct reader bytes,
                                           struct reader payload, struct ss_error *error)
{
    struct channel *channel = (struct channel *)transport;
    struct writer *gathered = &channel->gathered;
    struct transfer transfer = { 0 };
    unsigned events = 0;
    ss_status status = SS_OK;

    writer_rewind(gathered, 0);
    channel->end.gathered = gathered;
    while (bytes.left && !status) {
        transfer = (struct transfer){ bytes.next, .send_size = bytes.left };
        status = try_sending(channel, &transfer, &events, error);
        read_bytes(&bytes, transfer.sent);
    }
    channel->end.gathered = NULL;
    write_payload_header(gathered, payload.left);
    write_bytes(gathered, payload.next, payload.left);
    if (!status && gathered->failed)
        status = ss_fail(error, SS_NOMEM, "out of memory");
    for (size_t sent = 0, part = 0; !status && sent < gathered->size; sent += part)
        if (!(part = link_end_send(&channel->end, gathered->bytes + sent, gathered->size - sent)))
            status = await(channel, LINK_WRITABLE, error);
    channel->has_failed |= status != SS_OK;
    return status;
}

static void channel_expect_payload(struct transport *transport, struct arrival *arrival)
{
    ((struct channel *)transport)->end.arrival = arrival;
}

static void channel_set_cancelled(struct transport *transport, bool cancelled)
{
    struct link *link = ((struct channel *)transport)->end.link;

    if (cancelled)
        link->interrupt(link);
}

/* A server does that by itself. */
static ss_status channel_keep_settled(struct transport *transport, struct ss_error *error)
{
    (void)transport, (void)error;
    return SS_OK;
}

static void channel_close(struct transport *transport)
{
    struct channel *channel = (struct channel *)transport;

    if (channel->tls && !channel->has_failed && SSL_is_init_finished(channel->tls))
        SSL_shutdown(channel->tls);
    SSL_free(channel->tls);
    ERR_clear_error();
    if (channel->end.link)
        channel->end.link->close(channel->end.link);
    writer_free(&channel->gathered);
    free(channel);
}

static int judge_certificate(X509_STORE_CTX *store, void *argument)
{
    struct verdict *verdict = argument;
    struct ss_error error;

    verdict->is_accepted = !trust_accept(verdict->trust, X509_STORE_CTX_get0_cert(store), &error);
    if (!verdict->is_accepted) {
        verdict->refusal = error;
        X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
    }
    return verdict->is_accepted;
}

static bool configure(SSL_CTX *context, struct verdict *verdict, EVP_PKEY *identity)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, judge_certificate, verdict);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CLEANSE_PLAINTEXT);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_default_read_buffer_len(context, READ_AHEAD_BYTES);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384") &&
           SSL_CTX_set1_groups_list(context, "X25519:P-256") && (!identity || present_key(context, identity));
}

static ss_status start_tls(struct channel *channel, struct verdict *verdict, EVP_PKEY *identity,
                           struct ss_error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    BIO *bio = NULL;

    if (context && configure(context, verdict, identity) && (channel->tls = SSL_new(context)) &&
        (bio = link_bio_new(&channel->end)))
        SSL_set_bio(channel->tls, bio, bio);
    SSL_CTX_free(context);
    return bio ? SS_OK : ss_fail(error, SS_HOST, "OpenSSL could not set up TLS 1.3: check its configuration");
}

static ss_status shake_hands(struct channel *channel, const struct verdict *verdict, struct ss_error *error)
{
    ss_status status = SS_OK;

    while (!status && !SSL_is_init_finished(channel->tls)) {
        unsigned events = 0;

        ERR_clear_error();
        if (!(status = note_outcome(channel, SSL_connect(channel->tls), &events, error)) && events)
            status = await(channel, events, error);
    }
    if (verdict->refusal.status)
        return (*error = verdict->refusal).status;
    if (!status && !verdict->is_accepted)
        return ss_fail(error, SS_REFUSED, "the server at %s showed no certificate", channel->url.text);
    return status;
}

ss_status channel_open(struct trust *trust, EVP_PKEY *identity, int milliseconds, struct transport **channel,
                       struct ss_error *error)
{
    struct channel *opened = malloc(sizeof *opened);
    struct verdict verdict = { .trust = trust };

    *channel = NULL;
    if (!opened)
        return ss_fail(error, SS_NOMEM, "out of memory");
    *opened = (struct channel){
        .transport = { channel_exchange, channel_set_cancelled, channel_keep_settled, channel_close, NULL,
                       channel_send_with_payload, channel_expect_payload },
        .url = url_format(&trust->url),
        .time_limit = milliseconds,
        .deadline = milliseconds_now() + milliseconds,
    };
    if (link_connect(&trust->url, milliseconds, &opened->end.link, error) ||
        start_tls(opened, &verdict, identity, error) || shake_hands(opened, &verdict, error)) {
        channel_close(&opened->transport);
        return error->status;
    }
    *channel = &opened->transport;
    return SS_OK;
}

void channel_lift_time_limit(struct transport *channel)
{
    ((struct channel *)channel)->deadline = 0;
}
