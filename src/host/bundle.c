/* A bundle is a record (host/record.h) of scrypt's parameters, a salt, a nonce, the encrypted files and a
 * tag. The record's checksum needs no passphrase, which is how damage is told from a wrong one. */
#include "host/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "host/bundle_merge.h"
#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/record.h"

#define BUNDLE_MAGIC "sqlshield bundle"

enum {
    SALT_BYTES = 16,
    NONCE_BYTES = 12,
    TAG_BYTES = 16,
    LOG2_N = 16,
    BLOCK_FACTOR = 8,
    PARALLELISM = 2,
    /* What a stored bundle may ask for. */
    LOG2_N_MAX = 20,
    BLOCK_FACTOR_MAX = 8,
    PARALLELISM_MAX = 16,
    BUNDLE_BYTES_MAX = 1 << 30,
};

struct parameters {
    uint32_t log2_n, block_factor, parallelism;
    const uint8_t *salt, *nonce;
};

/* `header` is all that precedes the encrypted files. NULL if memory runs out. */
static EVP_CIPHER_CTX *start_cipher(const struct secret *passphrase, const struct parameters *parameters,
                                    const uint8_t *header, size_t header_size, bool to_encrypt)
{
    uint8_t key[SECRET_KEY_BYTES];
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int size;
    bool started = cipher &&
                   EVP_PBE_scrypt((const char *)passphrase->bytes, passphrase->size, parameters->salt,
                                  SALT_BYTES, UINT64_C(1) << parameters->log2_n, parameters->block_factor,
                                  parameters->parallelism, INT32_MAX, key, sizeof key) &&
                   EVP_CipherInit_ex2(cipher, EVP_aes_256_gcm(), key, parameters->nonce, to_encrypt, NULL) &&
                   EVP_CipherUpdate(cipher, NULL, &size, header, (int)header_size);

    explicit_bzero(key, sizeof key);
    if (started)
        return cipher;
    EVP_CIPHER_CTX_free(cipher);
    return NULL;
}

/* Exporting. Files are encrypted as they are read, so no growing buffer leaves copies of keys behind. */

struct packer {
    struct writer bundle;
    EVP_CIPHER_CTX *cipher;
    struct bundle_report *report;
    struct ss_error *error;
};

static void pack_bytes(struct packer *packer, const void *bytes, size_t size)
{
    uint8_t *room = writer_reserve(&packer->bundle, size);
    int written;

    if (room && EVP_EncryptUpdate(packer->cipher, room, &written, bytes, (int)size))
        packer->bundle.size += size;
    else
        packer->bundle.failed = true;
}

/* A NUL must follow the bytes. */
static void pack_string(struct packer *packer, const void *bytes, size_t size)
{
    uint32_t length = (uint32_t)size;

    pack_bytes(packer, &length, sizeof length);
    pack_bytes(packer, bytes, size + 1);
}

/* The lock keeps an anchor still. */
static ss_status pack_file(struct packer *packer, const char *name, const char *path)
{
    struct writer contents = { 0 };
    int file = open_regular(path, O_RDONLY);
    ss_status status = SS_OK;
    bool is_too_large = false;

    if (file >= 0 && lock_whole(file, LOCK_SH) && read_whole(file, BUNDLE_BYTES_MAX, &contents)) {
        pack_string(packer, name, strlen(name));
        pack_string(packer, contents.bytes, contents.size);
        explicit_bzero(contents.bytes, contents.size);
        bundle_count_file(packer->report, name);
        is_too_large = packer->bundle.size > BUNDLE_BYTES_MAX - TAG_BYTES - CHECKSUM_BYTES;
    } else if (!(is_too_large = errno == EFBIG)) {
        status = disk_fail(packer->error, "read", path);
    }
    close_quietly(file);
    writer_free(&contents);
    if (is_too_large)
        return ss_fail(packer->error, SS_HOST, "with %s, the home is more than a bundle's 1 GiB", path);
    return status;
}

static int belongs_in_bundle(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           strcmp(entry->d_name, "lost+found") != 0 &&
           strncmp(entry->d_name, NEW_FILE_PREFIX, strlen(NEW_FILE_PREFIX)) != 0;
}

static ss_status pack(struct packer *packer, const char *name);

/* The lock keeps a log and its head in step. */
static ss_status pack_folder(struct packer *packer, const char *name, const char *path)
{
    struct dirent **entries = NULL;
    int lock = lock_folder(path, LOCK_SH);
    int count = lock < 0 ? -1 : scandir(path, &entries, belongs_in_bundle, alphasort);
    ss_status status = count < 0 ? disk_fail(packer->error, "read", path) : SS_OK;
    char inner[PATH_MAX];

    for (int i = 0; i < count; i++) {
        if (status == SS_OK)
            status = format_path(inner, "%s%s%s", name, *name ? "/" : "", entries[i]->d_name)
                         ? pack(packer, inner)
                         : disk_fail(packer->error, "read", path);
        free(entries[i]);
    }
    free(entries);
    close_quietly(lock);
    return status;
}

/* Links are followed, since keys may be kept on other media. Sockets and the like hold nothing. */
static ss_status pack(struct packer *packer, const char *name)
{
    char path[PATH_MAX];
    struct stat status;

    if (home_path(name, path, packer->error) != SS_OK)
        return SS_HOST;
    if (stat(path, &status) != 0)
        return !*name && errno == ENOENT ? SS_OK : disk_fail(packer->error, "read", path);
    if (S_ISDIR(status.st_mode))
        return pack_folder(packer, name, path);
    return *name && S_ISREG(status.st_mode) ? pack_file(packer, name, path) : SS_OK;
}

static bool begin_packing(struct packer *packer, const struct secret *passphrase)
{
    uint8_t random[SALT_BYTES + NONCE_BYTES];
    const struct parameters parameters = { LOG2_N, BLOCK_FACTOR, PARALLELISM, random, random + SALT_BYTES };

    if (RAND_bytes(random, sizeof random) != 1)
        return false;
    record_begin(&packer->bundle, BUNDLE_MAGIC);
    write_u32(&packer->bundle, parameters.log2_n);
    write_u32(&packer->bundle, parameters.block_factor);
    write_u32(&packer->bundle, parameters.parallelism);
    write_bytes(&packer->bundle, random, sizeof random);
    if (!packer->bundle.failed)
        packer->cipher =
            start_cipher(passphrase, &parameters, packer->bundle.bytes, packer->bundle.size, true);
    return packer->cipher;
}

static ss_status finish_packing(struct packer *packer, const char *path)
{
    uint8_t tag[TAG_BYTES];
    char home[PATH_MAX];
    int size;

    if (!packer->report->files && home_path("", home, packer->error) == SS_OK)
        return ss_fail(packer->error, SS_INVALID, "there is nothing to export: %s holds no keys", home);
    if (EVP_EncryptFinal_ex(packer->cipher, tag, &size) &&
        EVP_CIPHER_CTX_ctrl(packer->cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag)) {
        write_bytes(&packer->bundle, tag, sizeof tag);
        if (record_end(&packer->bundle))
            return publish_bytes(path, packer->bundle.bytes, packer->bundle.size, packer->error);
    }
    return ss_fail(packer->error, SS_NOMEM, "out of memory");
}

ss_status bundle_export(const char *path, const struct secret *passphrase, struct bundle_report *report,
                        struct ss_error *error)
{
    struct packer packer = { .report = report, .error = error };

    *report = (struct bundle_report){ 0 };
    ss_status status =
        begin_packing(&packer, passphrase) ? pack(&packer, "") : ss_fail(error, SS_NOMEM, "out of memory");
    if (status == SS_OK)
        status = finish_packing(&packer, path);
    EVP_CIPHER_CTX_free(packer.cipher);
    writer_free(&packer.bundle);
    return status;
}

/* Importing */

static bool read_parameters(struct reader *fields, struct parameters *parameters)
{
    parameters->log2_n = read_u32(fields);
    parameters->block_factor = read_u32(fields);
    parameters->parallelism = read_u32(fields);
    parameters->salt = read_bytes(fields, SALT_BYTES);
    parameters->nonce = read_bytes(fields, NONCE_BYTES);
    return !fields->failed && fields->left >= TAG_BYTES && parameters->log2_n >= 1 &&
           parameters->log2_n <= LOG2_N_MAX && parameters->block_factor >= 2 &&
           parameters->block_factor <= BLOCK_FACTOR_MAX && parameters->parallelism >= 1 &&
           parameters->parallelism <= PARALLELISM_MAX;
}

/* Leaves `fields` with the encrypted files and their tag. */
static ss_status check_frame(const char *path, const struct writer *bundle, struct reader *fields,
                             struct parameters *parameters, struct ss_error *error)
{
    enum record_state state = record_open(bundle->bytes, bundle->size, BUNDLE_MAGIC, fields);

    if (read_parameters(fields, parameters))
        return SS_OK;
    if (state == RECORD_FOREIGN)
        return ss_fail(error, SS_INVALID, "%s is not a bundle made by `sqlshield key export`", path);
    if (state == RECORD_NEWER)
        return ss_fail(error, SS_INVALID, "%s was made by a later release; upgrade sqlshield", path);
    return ss_fail(error, SS_VIOLATION, "the bundle %s is damaged or cut short; copy or export it again",
                   path);
}

/* Decrypts in place; the caller wipes the bundle. */
static ss_status unpack(const char *path, struct writer *bundle, const struct secret *passphrase,
                        struct bundle_report *report, struct ss_error *error)
{
    struct reader fields;
    struct parameters parameters;
    ss_status status = check_frame(path, bundle, &fields, &parameters, error);
    int written;

    if (status != SS_OK)
        return status;
    size_t header_size = (size_t)(fields.next - bundle->bytes), size = fields.left - TAG_BYTES;
    uint8_t *files = bundle->bytes + header_size, *tag = files + size;
    EVP_CIPHER_CTX *cipher = start_cipher(passphrase, &parameters, bundle->bytes, header_size, false);

    if (!cipher)
        return ss_fail(error, SS_NOMEM, "out of memory");
    bool opened = EVP_DecryptUpdate(cipher, files, &written, files, (int)size) &&
                  EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, tag) &&
                  EVP_DecryptFinal_ex(cipher, tag, &written);
    EVP_CIPHER_CTX_free(cipher);
    if (!opened)
        return ss_fail(error, SS_REFUSED, "that is not the passphrase of %s", path);
    return bundle_merge(reader_of(files, size), report, error);
}

ss_status bundle_import(const char *path, const struct secret *passphrase, struct bundle_report *report,
                        struct ss_error *error)
{
    struct writer bundle = { 0 };
    ss_status status;

    *report = (struct bundle_report){ 0 };
    if (read_file(path, BUNDLE_BYTES_MAX, &bundle))
        status = unpack(path, &bundle, passphrase, report, error);
    else if (errno == EFBIG)
        status = ss_fail(error, SS_INVALID, "%s is no bundle, which has 1 GiB at most", path);
    else
        status = disk_fail(error, "read", path);
    if (bundle.bytes)
        explicit_bzero(bundle.bytes, bundle.size);
    writer_free(&bundle);
    return status;
}
