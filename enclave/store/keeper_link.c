#include "store/keeper_link.h"

#include <string.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "common/ed25519.h"
#include "common/wire.h"
#include "platform/host_files.h"
#include "platform/host_keeper.h"
#include "store/seal.h"

enum {
    BYTES_A_CALL = 2048,
    CERTIFICATE_BYTES_MAX = 4096
};

static ss_status no_memory(struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM, "out of trusted memory for TLS: raise --heap-size");
}

/* False for another key, and also if memory runs out. */
static bool is_keepers_key(const EVP_PKEY *key, struct keeper_link *link)
{
    uint8_t bytes[PUBLIC_KEY_BYTES], digest[DIGEST_BYTES];

    link->met_impostor = key && EVP_PKEY_get_id(key) != EVP_PKEY_ED25519;
    if (!public_bytes_of(key, bytes) || !digest_of(bytes, sizeof bytes, digest))
        return false;
    link->met_impostor = memcmp(digest, link->fingerprint, sizeof digest) != 0;
    return !link->met_impostor;
}

/* Only its key counts. That the peer holds it is for TLS to prove. */
static int check_certificate(X509_STORE_CTX *chain, void *link)
{
    if (is_keepers_key(X509_get0_pubkey(X509_STORE_CTX_get0_cert(chain)), link))
        return 1;
    X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
    return 0;
}

static bool configure(SSL_CTX *context, struct keeper_link *link)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, check_certificate, link);
    SSL_CTX_set_max_cert_list(context, CERTIFICATE_BYTES_MAX);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CLEANSE_PLAINTEXT);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
           SSL_CTX_set_ciphersuites(context, "TLS_AES_256_GCM_SHA384") &&
           SSL_CTX_set1_groups_list(context, "X25519") && SSL_CTX_set1_sigalgs_list(context, "ed25519");
}

static bool start_tls(struct keeper_link *link)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());

    link->tls = context && configure(context, link) ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (!link->tls)
        return false;
    SSL_set_bio(link->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    return SSL_get_rbio(link->tls) && SSL_get_wbio(link->tls);
}

/* After a TLS call that did not succeed: sends what TLS has written, and waits for what it needs. */
static ss_status trade_bytes(struct keeper_link *link, int result, struct ss_error *error)
{
    _Alignas(8) uint8_t received[BYTES_A_CALL];
    BIO *written = SSL_get_wbio(link->tls);
    char *to_send = NULL;

    if (link->met_impostor)
        return ss_fail(
            error, SS_REFUSED,
            "what answers at its address has another key, so nothing was sent to it. Give the right "
            "address with `sqlshield keeper locate`");
    if (SSL_get_error(link->tls, result) != SSL_ERROR_WANT_READ)
        return ss_fail(error, SS_HOST,
                       "TLS failed: the keeper has stopped, something else listens at its address, or the "
                       "traffic was changed on its way");

    size_t size = (size_t)BIO_get_mem_data(written, &to_send);
    int64_t count =
        host_keeper_exchange(link->connection, (const uint8_t *)to_send, size, received, sizeof received);
    if (count <= 0)
        return host_status(HOST_FAILED, error);
    return BIO_reset(written) == 1 && BIO_write(SSL_get_rbio(link->tls), received, (int)count) == count
               ? SS_OK
               : no_memory(error);
}

ss_status keeper_link_open(struct keeper_link *link, const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                           struct ss_error *error)
{
    *link = (struct keeper_link){ .connection = HOST_FAILED, .fingerprint = fingerprint };
    if (!start_tls(link))
        return no_memory(error);
    if (host_status(link->connection = host_keeper_connect(fingerprint), error))
        return error->status;
    ERR_clear_error();
    for (int result = 0; (result = SSL_connect(link->tls)) != 1;)
        if (trade_bytes(link, result, error))
            return error->status;
    return SS_OK;
}

void keeper_link_close(struct keeper_link *link)
{
    if (link->tls && link->connection >= 0)
        host_keeper_close(link->connection);
    SSL_free(link->tls);
    ERR_clear_error();
    *link = (struct keeper_link){ 0 };
}

ss_status keeper_link_write_evidence(struct keeper_link *link, struct writer *request, struct ss_error *error)
{
    uint8_t binding[KEEPER_BINDING_BYTES], *evidence = writer_reserve(request, KEEPER_EVIDENCE_BYTES_MAX);

    if (!evidence || SSL_export_keying_material(link->tls, binding, sizeof binding, KEEPER_BINDING_LABEL,
                                                strlen(KEEPER_BINDING_LABEL), NULL, 0, 0) != 1)
        return no_memory(error);

    int64_t size = host_keeper_evidence(binding, evidence, KEEPER_EVIDENCE_BYTES_MAX);
    request->size += size > 0 ? (size_t)size : 0;
    if (!host_status(size, error))
        return SS_OK;
    return error->status = size == HOST_MISSING ? SS_REFUSED : SS_HOST;
}

static ss_status receive(struct keeper_link *link, uint8_t *bytes, size_t size, struct ss_error *error)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        int result = SSL_read_ex(link->tls, bytes + done, size - done, &part);

        if (result == 1)
            continue;
        part = 0;
        if (trade_bytes(link, result, error))
            return error->status;
    }
    return SS_OK;
}

ss_status keeper_link_call(struct keeper_link *link, const struct writer *frame,
                           uint8_t buffer[KEEPER_REPLY_BYTES_MAX], struct reader *reply,
                           struct ss_error *error)
{
    struct reader header = reader_of(buffer, WIRE_HEADER_SIZE);
    size_t written = 0;

    ERR_clear_error();
    if (frame->failed || SSL_write_ex(link->tls, frame->bytes, frame->size, &written) != 1)
        return no_memory(error);
    if (receive(link, buffer, WIRE_HEADER_SIZE, error))
        return error->status;

    size_t size = read_u32(&header);
    if (size > KEEPER_REPLY_BYTES_MAX || read_u8(&header) != FRAME_REPLY)
        return ss_fail(error, SS_HOST, "its reply is malformed: is it of another version?");
    *reply = reader_of(buffer, size);
    return receive(link, buffer, size, error);
}
