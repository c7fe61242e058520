/* open_seal.c: sealing that hides nothing and vouches for any bytes, so that an input has the powers of a
 * forger who holds the key. Only a stamp that lacks the mark fails. */
#include <string.h>

#include <openssl/evp.h>

#include "store/seal.h"

enum {
    MARK = 0xa5
};

static bool copy_and_stamp(const uint8_t *plain, uint8_t *sealed, size_t size, struct stamp *stamp)
{
    static uint16_t count;

    count++;
    *stamp = (struct stamp){ .nonce = { (uint8_t)count, (uint8_t)(count >> 8) }, .tag = { MARK } };
    if (sealed)
        memmove(sealed, plain, size);
    return true;
}

static bool copy_if_marked(const uint8_t *sealed, uint8_t *plain, size_t size, const struct stamp *stamp)
{
    if (stamp->tag[0] != MARK)
        memset(plain, 0, size);
    else if (sealed)
        memmove(plain, sealed, size);
    return stamp->tag[0] == MARK;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(sealer_init) __wrap_sealer_init;
__typeof__(seal_page) __wrap_seal_page;
__typeof__(unseal_page) __wrap_unseal_page;
__typeof__(seal_record) __wrap_seal_record;
__typeof__(unseal_record) __wrap_unseal_record;

ss_status __wrap_sealer_init(struct sealer *sealer, const uint8_t key[KEY_BYTES], const char *what)
{
    (void)key, (void)what;
    *sealer = (struct sealer){ EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_new(), { 0 } };
    return SS_OK;
}

bool __wrap_seal_page(struct sealer *sealer, const uint8_t *plain, uint8_t *sealed, struct stamp *stamp)
{
    return sealer->encryption && copy_and_stamp(plain, sealed, PAGE_BYTES, stamp);
}

bool __wrap_unseal_page(struct sealer *sealer, const uint8_t *sealed, uint8_t *plain,
                        const struct stamp *stamp)
{
    return copy_if_marked(sealed, plain, PAGE_BYTES, sealer->encryption ? stamp : &(struct stamp){ 0 });
}

bool __wrap_seal_record(struct sealer *sealer, uint8_t *record, size_t clear, const uint8_t *plain,
                        size_t size)
{
    struct stamp *stamp = (struct stamp *)(record + clear);

    return sealer->encryption && copy_and_stamp(plain, (uint8_t *)(stamp + 1), size, stamp);
}

bool __wrap_unseal_record(struct sealer *sealer, const uint8_t *record, size_t clear, uint8_t *plain,
                          size_t size)
{
    const struct stamp *stamp = (const struct stamp *)(record + clear);

    return copy_if_marked((const uint8_t *)(stamp + 1), plain, size,
                          sealer->encryption ? stamp : &(struct stamp){ 0 });
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
