/* The file is a run of blocks, each followed by its AES-256-GCM tag. A block's number is its nonce, and it is
 * written once, when it is full. */
#include "load/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "host/disk.h"

enum {
    BLOCK_BYTES = 16 * 1024,
    TAG_BYTES = 16,
    KEY_BYTES = 32
};

struct spool {
    int descriptor;
    EVP_CIPHER_CTX *cipher;
    uint64_t size;
    uint8_t tail[BLOCK_BYTES]; /* the bytes past the last full block */
    uint64_t held_number;      /* of the block in `held`, or UINT64_MAX */
    uint8_t held[BLOCK_BYTES];
    uint8_t sealed[BLOCK_BYTES + TAG_BYTES];
};

ss_status spool_create(struct spool **spool, struct ss_error *error)
{
    struct spool *made = *spool = calloc(1, sizeof *made);
    uint8_t key[KEY_BYTES];
    char path[PATH_MAX];

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    made->held_number = UINT64_MAX;
    if ((made->descriptor = open_scratch_file(path)) < 0)
        return disk_fail(error, "make a temporary file (see TMPDIR) in", scratch_folder());

    bool keyed = (made->cipher = EVP_CIPHER_CTX_new()) && RAND_priv_bytes(key, sizeof key) == 1 &&
                 EVP_EncryptInit_ex(made->cipher, EVP_aes_256_gcm(), NULL, key, NULL) == 1;
    explicit_bzero(key, sizeof key);
    return keyed ? SS_OK : ss_fail(error, SS_HOST, "OpenSSL cannot make a key for the temporary file");
}

static bool crypt_block(struct spool *spool, uint64_t number, bool encrypts, const uint8_t *from, uint8_t *to)
{
    const uint64_t nonce[2] = { number, 0 };
    uint8_t *tag = spool->sealed + BLOCK_BYTES;
    int size = 0;

    return EVP_CipherInit_ex(spool->cipher, NULL, NULL, NULL, (const uint8_t *)nonce, encrypts) == 1 &&
           EVP_CipherUpdate(spool->cipher, to, &size, from, BLOCK_BYTES) == 1 &&
           (encrypts || EVP_CIPHER_CTX_ctrl(spool->cipher, EVP_CTRL_AEAD_SET_TAG, TAG_BYTES, tag) == 1) &&
           EVP_CipherFinal_ex(spool->cipher, to, &size) == 1 &&
           (!encrypts || EVP_CIPHER_CTX_ctrl(spool->cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag) == 1);
}

ss_status spool_append(struct spool *spool, const void *bytes, size_t size, struct ss_error *error)
{
    for (size_t done = 0, part = 0; done < size; done += part) {
        uint64_t number = spool->size / BLOCK_BYTES;
        size_t at = spool->size % BLOCK_BYTES;

        part = MIN(size - done, BLOCK_BYTES - at);
        memcpy(spool->tail + at, (const uint8_t *)bytes + done, part);
        spool->size += part;
        if (at + part < BLOCK_BYTES)
            break;
        if (!crypt_block(spool, number, true, spool->tail, spool->sealed))
            return ss_fail(error, SS_HOST, "OpenSSL cannot encrypt the temporary file");
        if (!write_at(spool->descriptor, spool->sealed, sizeof spool->sealed, number * sizeof spool->sealed))
            return disk_fail(error, "write a temporary file (see TMPDIR) in", scratch_folder());
    }
    return SS_OK;
}

uint64_t spool_size(const struct spool *spool)
{
    return spool->size;
}

static const uint8_t *fetch_block(struct spool *spool, uint64_t number, struct ss_error *error)
{
    if (number == spool->size / BLOCK_BYTES)
        return spool->tail;
    if (number == spool->held_number)
        return spool->held;
    spool->held_number = UINT64_MAX;
    if (read_at(spool->descriptor, spool->sealed, sizeof spool->sealed, number * sizeof spool->sealed) < 0) {
        disk_fail(error, "read a temporary file in", scratch_folder());
        return NULL;
    }
    if (!crypt_block(spool, number, false, spool->sealed, spool->held)) {
        ss_fail(error, SS_VIOLATION, "a temporary file in %s has been tampered with", scratch_folder());
        return NULL;
    }
    spool->held_number = number;
    return spool->held;
}

ssize_t spool_read_at(struct spool *spool, void *bytes, size_t size, uint64_t offset, struct ss_error *error)
{
    size = offset < spool->size ? MIN(size, spool->size - offset) : 0;
    for (size_t done = 0, part = 0; done < size; done += part) {
        const uint8_t *block = fetch_block(spool, (offset + done) / BLOCK_BYTES, error);
        size_t at = (offset + done) % BLOCK_BYTES;

        if (!block)
            return -1;
        part = MIN(size - done, BLOCK_BYTES - at);
        memcpy((uint8_t *)bytes + done, block + at, part);
    }
    return (ssize_t)size;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    close_quietly(spool->descriptor);
    EVP_CIPHER_CTX_free(spool->cipher);
    free(spool);
}
