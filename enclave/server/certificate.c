#include "server/certificate.h"

#include <openssl/x509.h>

#include "store/seal.h"

EVP_PKEY *channel_key_create(void)
{
    uint8_t seed[SERVER_SEED_BYTES];
    EVP_PKEY *key = random_bytes(seed, sizeof seed) ? server_key_of(seed) : NULL;

    OPENSSL_cleanse(seed, sizeof seed);
    return key;
}

bool write_report_data(const EVP_PKEY *channel_key, const uint8_t server_seed[SERVER_SEED_BYTES],
                       uint8_t data[REPORT_DATA_BYTES])
{
    uint8_t key[PUBLIC_KEY_BYTES];

    return public_bytes_of(channel_key, key) && digest_of(key, sizeof key, data) &&
           server_public_key(server_seed, key) && digest_of(key, sizeof key, data + DIGEST_BYTES);
}

static bool add_extension(X509 *certificate, const char *oid, const uint8_t *bytes, size_t size)
{
    ASN1_OBJECT *object = OBJ_txt2obj(oid, 1);
    ASN1_OCTET_STRING *value = ASN1_OCTET_STRING_new();
    X509_EXTENSION *extension = object && value && ASN1_OCTET_STRING_set(value, bytes, (int)size)
                                    ? X509_EXTENSION_create_by_OBJ(NULL, object, 0, value)
                                    : NULL;
    bool added = extension && X509_add_ext(certificate, extension, -1);

    X509_EXTENSION_free(extension);
    ASN1_OCTET_STRING_free(value);
    ASN1_OBJECT_free(object);
    return added;
}

/* What X.509 demands, and no client reads. */
static bool add_formalities(X509 *certificate)
{
    X509_NAME *name = X509_get_subject_name(certificate);

    return X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
           X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const uint8_t *)"sqlshield", -1, -1, 0) &&
           X509_set_issuer_name(certificate, name) &&
           ASN1_TIME_set_string(X509_getm_notBefore(certificate), "700101000000Z") &&
           ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z");
}

bool use_certificate(SSL_CTX *context, EVP_PKEY *channel_key, const uint8_t server_seed[SERVER_SEED_BYTES],
                     const uint8_t *quote, size_t quote_size)
{
    X509 *certificate = X509_new();
    EVP_PKEY *server_key = server_key_of(server_seed);
    uint8_t public_key[PUBLIC_KEY_BYTES];
    bool done = certificate && public_bytes_of(server_key, public_key) && add_formalities(certificate) &&
                X509_set_pubkey(certificate, channel_key) &&
                add_extension(certificate, OID_SERVER_KEY, public_key, sizeof public_key) &&
                (!quote_size || add_extension(certificate, OID_QUOTE, quote, quote_size)) &&
                X509_sign(certificate, server_key, NULL) && SSL_CTX_use_certificate(context, certificate) &&
                SSL_CTX_use_PrivateKey(context, channel_key);

    EVP_PKEY_free(server_key);
    X509_free(certificate);
    return done;
}
