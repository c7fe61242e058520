#include "channel/trust.h"

#include <stdio.h>
#include <string.h>

#include <openssl/sha.h>
#include <openssl/x509.h>

#include "channel/known_servers.h"

ss_status trust_load(struct trust *trust, const struct url *url, const char *server_key,
                     const char *policy_path, struct ss_error *error)
{
    bool is_known = false;

    *trust = (struct trust){ .url = *url };
    if (server_key ? fingerprint_parse(server_key, trust->pin, error)
                   : known_server_recall(url, trust->pin, &is_known, error))
        return error->status;
    trust->pin_source = server_key ? PIN_GIVEN : is_known ? PIN_KNOWN : PIN_NONE;
    return policy_load(policy_path, &trust->policy, error);
}

void trust_free(struct trust *trust)
{
    if (trust->policy)
        policy_free(trust->policy);
    trust->policy = NULL;
}

static const ASN1_OCTET_STRING *find_extension(const X509 *certificate, const char *oid)
{
    ASN1_OBJECT *object = OBJ_txt2obj(oid, 1);
    int place = object ? X509_get_ext_by_OBJ(certificate, object, -1) : -1;

    ASN1_OBJECT_free(object);
    return place < 0 ? NULL : X509_EXTENSION_get_data(X509_get_ext(certificate, place));
}

static bool is_signed_by_server_key(X509 *certificate, uint8_t fingerprint[FINGERPRINT_BYTES])
{
    const ASN1_OCTET_STRING *extension = find_extension(certificate, OID_SERVER_KEY);

    if (!extension || ASN1_STRING_length(extension) != PUBLIC_KEY_BYTES)
        return false;

    const uint8_t *bytes = ASN1_STRING_get0_data(extension);
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, bytes, PUBLIC_KEY_BYTES);
    bool is_signed = key && X509_verify(certificate, key) == 1 && fingerprint_of(bytes, fingerprint);

    EVP_PKEY_free(key);
    return is_signed;
}

static ss_status check_quote(const struct trust *trust, const X509 *certificate,
                             const uint8_t channel_key[PUBLIC_KEY_BYTES], struct ss_error *error)
{
    const ASN1_OCTET_STRING *quote = find_extension(certificate, OID_QUOTE);
    uint8_t data[QUOTE_DATA_BYTES];

    if (!SHA256(channel_key, PUBLIC_KEY_BYTES, data))
        return ss_fail(error, SS_NOMEM, "out of memory");
    memcpy(data + SHA256_DIGEST_LENGTH, trust->fingerprint, FINGERPRINT_BYTES);
    return quote_check(trust->policy, quote ? ASN1_STRING_get0_data(quote) : NULL,
                       quote ? (size_t)ASN1_STRING_length(quote) : 0, data, error);
}

static ss_status refuse_unknown(const struct trust *trust, struct ss_error *error)
{
    struct key_text found = fingerprint_format(trust->fingerprint);

    return ss_fail(error, SS_REFUSED,
                   "the server at %s is not known, so nothing was sent to it. The fingerprint of its key is\n"
                   "  %s\n"
                   "Compare that with what %s. If they are the same, connect once with\n"
                   "  --server-key %s",
                   url_format(&trust->url).text, found.text,
                   trust->policy ? "an owner has from `sqlshield user claim`" : "`sqlshield serve` printed",
                   found.text);
}

static ss_status refuse_changed(const struct trust *trust, struct ss_error *error)
{
    return ss_fail(error, SS_REFUSED,
                   "the server at %s does not have the key that %s, so nothing was sent to it.\n"
                   "  expected %s\n"
                   "  found    %s\n"
                   "Its database was restored, adopted or replaced by another, or this is an impostor. Ask "
                   "its owner for the fingerprint that `sqlshield serve` prints now, and give that with "
                   "--server-key.",
                   url_format(&trust->url).text,
                   trust->pin_source == PIN_GIVEN ? "was given" : "it had before",
                   fingerprint_format(trust->pin).text, fingerprint_format(trust->fingerprint).text);
}

ss_status trust_accept(struct trust *trust, X509 *certificate, struct ss_error *error)
{
    uint8_t channel_key[PUBLIC_KEY_BYTES];

    if (!public_bytes_of(X509_get0_pubkey(certificate), channel_key) ||
        !is_signed_by_server_key(certificate, trust->fingerprint))
        return ss_fail(error, SS_REFUSED,
                       "the certificate from %s is not signed by a sqlshield server's key: another kind of "
                       "server listens there, or an impostor. Check the URL",
                       url_format(&trust->url).text);
    if (trust->policy && check_quote(trust, certificate, channel_key, error))
        return error->status;
    if (trust->pin_source == PIN_NONE)
        return trust->policy && trust->only_claims ? SS_OK : refuse_unknown(trust, error);
    return memcmp(trust->pin, trust->fingerprint, FINGERPRINT_BYTES) == 0 ? SS_OK
                                                                          : refuse_changed(trust, error);
}

void trust_remember(const struct trust *trust, char notice[SS_MESSAGE_MAX])
{
    uint8_t earlier[FINGERPRINT_BYTES];
    bool was_known = false;
    struct ss_error error;

    *notice = '\0';
    if (trust->pin_source != PIN_GIVEN)
        return;
    known_server_recall(&trust->url, earlier, &was_known, &error);
    if (was_known && memcmp(earlier, trust->fingerprint, FINGERPRINT_BYTES) == 0)
        return;
    if (known_server_remember(&trust->url, trust->fingerprint, &error))
        snprintf(notice, SS_MESSAGE_MAX, "Warning: the server's key is not remembered: %.900s",
                 error.message);
    else
        snprintf(notice, SS_MESSAGE_MAX, "Remembered the key of %s%s%s: %s", url_format(&trust->url).text,
                 trust->policy ? ", which is attested" : "", was_known ? ", in place of an earlier one" : "",
                 fingerprint_format(trust->fingerprint).text);
}
