/* identity.c (untrusted): a user's Ed25519 key, as unencrypted PKCS #8 in PEM. It is never overwritten. */
#include "channel/identity.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"

#define IDENTITY_NAME "identity.pem"

enum {
    IDENTITY_BYTES_MAX = 64 * 1024
};

bool identity_sign(EVP_PKEY *key, const void *message, size_t size, uint8_t public_key[PUBLIC_KEY_BYTES],
                   uint8_t signature[SIGNATURE_BYTES])
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_signed = context && public_bytes_of(key, public_key) &&
                     EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
                     EVP_DigestSign(context, signature, &(size_t){ SIGNATURE_BYTES }, message, size) == 1;

    EVP_MD_CTX_free(context);
    return is_signed;
}

/* An empty passphrase is given, or OpenSSL would ask for one. */
static EVP_PKEY *decode(const struct writer *text)
{
    char no_passphrase[] = "";
    uint8_t public_key[PUBLIC_KEY_BYTES];
    BIO *source = BIO_new_mem_buf(text->bytes, (int)text->size);
    EVP_PKEY *key = source ? PEM_read_bio_PrivateKey(source, NULL, NULL, no_passphrase) : NULL;

    BIO_free(source);
    ERR_clear_error();
    if (public_bytes_of(key, public_key))
        return key;
    EVP_PKEY_free(key);
    return NULL;
}

static ss_status read_identity(const char *path, EVP_PKEY **key, struct ss_error *error)
{
    struct writer text = { 0 };

    if (!read_file(path, IDENTITY_BYTES_MAX, &text)) {
        disk_fail(error, "read the identity", path);
        error->status = errno == ENOMEM ? SS_NOMEM : SS_REFUSED;
    } else if (!(*key = decode(&text))) {
        ss_fail(error, SS_REFUSED,
                "%.700s is not an identity, which is an Ed25519 private key in PEM without a passphrase, as "
                "`sqlshield user identity` makes it",
                path);
    }
    if (text.bytes)
        explicit_bzero(text.bytes, text.size);
    writer_free(&text);
    return *key ? SS_OK : error->status;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

ss_status identity_load(const char *path, EVP_PKEY **key, struct ss_error *error)
{
    char in_home[PATH_MAX];

    *key = NULL;
    if (!path && (home_path(IDENTITY_NAME, in_home, error) || is_missing(in_home)))
        return SS_OK;
    return read_identity(path ? path : in_home, key, error);
}

static ss_status publish(const char *path, const char *text, size_t size, struct ss_error *error)
{
    struct new_file file = { 0 };
    ss_status status = new_file_begin(&file, path, error);

    file.stays_private = true;
    if (!status)
        status = write_at(file.descriptor, text, size, 0) ? new_file_publish(&file, error)
                                                          : disk_fail(error, "write", path);
    new_file_discard(&file);
    return status;
}

/* SS_BUSY if another process was quicker. */
static ss_status make_identity(const char *path, struct ss_error *error)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    BIO *sink = BIO_new(BIO_s_secmem());
    char *text = NULL;
    long size = key && sink && PEM_write_bio_PrivateKey(sink, key, NULL, NULL, 0, NULL, NULL)
                    ? BIO_get_mem_data(sink, &text)
                    : 0;
    ss_status status = size > 0 ? publish(path, text, (size_t)size, error)
                                : ss_fail(error, SS_HOST, "OpenSSL could not make an Ed25519 key");

    BIO_free(sink);
    EVP_PKEY_free(key);
    return status;
}

ss_status identity_public_key(const char *path, uint8_t key[PUBLIC_KEY_BYTES], bool *is_new,
                              struct ss_error *error)
{
    char in_home[PATH_MAX];
    EVP_PKEY *pair = NULL;

    *is_new = false;
    if (!path && (home_make_folder("", in_home, error) || home_path(IDENTITY_NAME, in_home, error)))
        return error->status;
    path = path ? path : in_home;
    if (is_missing(path) && !(*is_new = !make_identity(path, error)) && error->status != SS_BUSY)
        return error->status;
    if (read_identity(path, &pair, error))
        return error->status;
    public_bytes_of(pair, key);
    EVP_PKEY_free(pair);
    return SS_OK;
}

bool present_key(SSL_CTX *context, EVP_PKEY *key)
{
    X509 *certificate = X509_new();
    bool done = certificate && X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 0) && X509_set_pubkey(certificate, key) &&
                X509_sign(certificate, key, NULL) && SSL_CTX_use_certificate(context, certificate) &&
                SSL_CTX_use_PrivateKey(context, key);

    X509_free(certificate);
    return done;
}
