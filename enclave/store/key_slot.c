#include "store/key_slot.h"

#include <string.h>

#include <openssl/evp.h>

#include "common/cursor.h"
#include "platform/host_files.h"

/* 64 MiB, so that it fits an enclave beside the warm store; the second pass makes up for that. */
enum {
    SCRYPT_LOG_N = 16,
    SCRYPT_R = 8,
    SCRYPT_P = 2,
    SCRYPT_LOG_N_MAX = 20,
    SCRYPT_P_MAX = 16,
    SALT_BYTES = 16
};

/* What the wrapping key is derived from. */
struct agreement {
    uint8_t shared[CURVE_BYTES];
    uint8_t proof[KEY_BYTES];
    uint8_t ephemeral_key[CURVE_BYTES];
    uint8_t public_key[CURVE_BYTES];
};

static ss_status no_memory(struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM,
                   "out of trusted memory or randomness for the key: try a smaller --warm-size");
}

/* Gives the private key's public half and, if there is a peer, the secret that the two share. SS_VIOLATION if
 * the peer's key is of small order, which alone makes the last step fail. */
static ss_status x25519(const uint8_t private_key[CURVE_BYTES], uint8_t public_key[CURVE_BYTES],
                        const uint8_t *peer_key, uint8_t *shared)
{
    EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, private_key, CURVE_BYTES);
    EVP_PKEY *peer =
        peer_key ? EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, peer_key, CURVE_BYTES) : NULL;
    EVP_PKEY_CTX *context = own && peer ? EVP_PKEY_CTX_new(own, NULL) : NULL;
    size_t size = CURVE_BYTES;
    ss_status status = SS_NOMEM;

    if (own && EVP_PKEY_get_raw_public_key(own, public_key, &size) == 1 &&
        (!peer_key ||
         (context && EVP_PKEY_derive_init(context) == 1 && EVP_PKEY_derive_set_peer(context, peer) == 1)))
        status = !peer_key || EVP_PKEY_derive(context, shared, &size) == 1 ? SS_OK : SS_VIOLATION;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(peer);
    EVP_PKEY_free(own);
    return status;
}

/* The side of the slot's owner. With no `ephemeral_key`, gives only the proof and the public key. */
static ss_status agree_as_owner(const uint8_t root[SECRET_KEY_BYTES], const uint8_t *ephemeral_key,
                                struct agreement *agreement)
{
    uint8_t private_key[CURVE_BYTES];
    ss_status status = SS_NOMEM;

    if (derive_subkey(root, SECRET_KEY_BYTES, "sqlshield slot private key", private_key) &&
        derive_subkey(root, SECRET_KEY_BYTES, "sqlshield slot proof", agreement->proof))
        status = x25519(private_key, agreement->public_key, ephemeral_key, agreement->shared);
    OPENSSL_cleanse(private_key, sizeof private_key);
    return status;
}

static bool start_wrapper(const struct agreement *agreement, struct sealer *wrapper)
{
    uint8_t key[KEY_BYTES];
    bool done =
        derive_subkey((const uint8_t *)agreement, sizeof *agreement, "sqlshield slot agreement", key) &&
        !sealer_init(wrapper, key, "slot");

    OPENSSL_cleanse(key, sizeof key);
    return done;
}

bool key_slot_wrap(struct key_slot *slot, const uint8_t key[KEY_BYTES])
{
    uint8_t private_key[CURVE_BYTES];
    struct agreement agreement;
    struct sealer wrapper = { 0 };

    memcpy(agreement.proof, slot->proof, KEY_BYTES);
    memcpy(agreement.public_key, slot->public_key, CURVE_BYTES);

    bool done = random_bytes(private_key, sizeof private_key) &&
                !x25519(private_key, agreement.ephemeral_key, slot->public_key, agreement.shared) &&
                start_wrapper(&agreement, &wrapper) &&
                seal_record(&wrapper, slot->wrapped, 0, key, KEY_BYTES);
    if (done)
        memcpy(slot->ephemeral_key, agreement.ephemeral_key, CURVE_BYTES);
    sealer_destroy(&wrapper);
    OPENSSL_cleanse(private_key, sizeof private_key);
    OPENSSL_cleanse(&agreement, sizeof agreement);
    return done;
}

static ss_status stretch(const struct key_slot *slot, const struct secret *passphrase,
                         uint8_t root[SECRET_KEY_BYTES], struct ss_error *error)
{
    struct reader parameters = reader_of(slot->parameters, slot->parameters_size);
    uint8_t log_n = read_u8(&parameters), r = read_u8(&parameters), p = read_u8(&parameters);
    const uint8_t *salt = read_bytes(&parameters, SALT_BYTES);

    if (!reader_finished(&parameters) || log_n < SCRYPT_LOG_N || log_n > SCRYPT_LOG_N_MAX || r != SCRYPT_R ||
        !p || p > SCRYPT_P_MAX)
        return SS_VIOLATION;
    /* OpenSSL keeps some of what its first scrypt allocates. Were that to lie past the large block, the block
     * would be a hole for good, and an enclave's fixed heap would have no room for the next. So the first is
     * tiny. */
    if (EVP_PBE_scrypt("", 0, salt, SALT_BYTES, 2, 1, 1, 0, root, SECRET_KEY_BYTES) != 1 ||
        EVP_PBE_scrypt((const char *)passphrase->bytes, passphrase->size, salt, SALT_BYTES, 1U << log_n, r, p,
                       UINT32_MAX, root, SECRET_KEY_BYTES) != 1)
        return no_memory(error);
    return SS_OK;
}

static ss_status ask_host(const struct key_slot *slot, uint8_t root[SECRET_KEY_BYTES], struct ss_error *error)
{
    int64_t result = host_key_file(slot->name, root);

    return result == HOST_MISSING || host_status(result, error) ? SS_REFUSED : SS_OK;
}

static bool is_plain_key(enum slot_kind kind)
{
    return kind == SLOT_KEY_FILE || kind == SLOT_RECOVERY;
}

/* The 32 bytes that a secret would stand for in this slot. */
static ss_status find_root(const struct key_slot *slot, const struct secret *secret,
                           uint8_t root[SECRET_KEY_BYTES], struct ss_error *error)
{
    bool is_given = (is_plain_key(slot->kind) && is_plain_key(secret->kind)) ||
                    (slot->kind == SLOT_KEEPER && secret->kind == SLOT_KEEPER);

    if (is_given && secret->size == SECRET_KEY_BYTES) {
        memcpy(root, secret->bytes, SECRET_KEY_BYTES);
        return SS_OK;
    }
    if (slot->kind == SLOT_KEY_FILE && secret->kind == SLOT_NONE)
        return ask_host(slot, root, error);
    if (slot->kind == SLOT_PASSPHRASE && secret->kind == SLOT_PASSPHRASE)
        return stretch(slot, secret, root, error);
    if (slot->kind == SLOT_SEALED && secret->kind == SLOT_SEALED &&
        unseal_from_platform(slot->parameters, SECRET_KEY_BYTES, root))
        return SS_OK;
    return SS_REFUSED;
}

ss_status key_slot_unwrap(const struct key_slot *slot, const struct secret *secret, uint8_t key[KEY_BYTES],
                          struct ss_error *error)
{
    uint8_t root[SECRET_KEY_BYTES], name[KEY_NAME_BYTES];
    struct agreement agreement;
    struct sealer wrapper = { 0 };
    ss_status status = find_root(slot, secret, root, error);

    memcpy(agreement.ephemeral_key, slot->ephemeral_key, CURVE_BYTES);
    if (!status && !name_key(root, name))
        status = no_memory(error);
    if (!status && memcmp(name, slot->name, KEY_NAME_BYTES) != 0)
        status = SS_REFUSED;
    if (!status && ((status = agree_as_owner(root, slot->ephemeral_key, &agreement)) == SS_NOMEM ||
                    (!status && !start_wrapper(&agreement, &wrapper))))
        status = no_memory(error);
    if (!status && !unseal_record(&wrapper, slot->wrapped, 0, key, KEY_BYTES))
        status = SS_VIOLATION;
    sealer_destroy(&wrapper);
    OPENSSL_cleanse(root, sizeof root);
    OPENSSL_cleanse(&agreement, sizeof agreement);
    return status;
}

static ss_status choose_parameters(struct key_slot *slot, const struct secret *secret, struct ss_error *error)
{
    static const uint8_t costs[] = { SCRYPT_LOG_N, SCRYPT_R, SCRYPT_P };
    uint8_t root[SECRET_KEY_BYTES];

    if ((is_plain_key(secret->kind) || secret->kind == SLOT_KEEPER) && secret->size == SECRET_KEY_BYTES)
        return SS_OK;
    if (secret->kind == SLOT_PASSPHRASE && secret->size) {
        memcpy(slot->parameters, costs, sizeof costs);
        slot->parameters_size = sizeof costs + SALT_BYTES;
        return random_bytes(slot->parameters + sizeof costs, SALT_BYTES) ? SS_OK : no_memory(error);
    }
    if (secret->kind != SLOT_SEALED)
        return ss_fail(error, SS_INVALID,
                       "a key slot needs a key of 32 bytes, or a passphrase that is not empty");

    bool sealed = random_bytes(root, sizeof root) && seal_to_platform(root, sizeof root, slot->parameters);
    OPENSSL_cleanse(root, sizeof root);
    slot->parameters_size = SLOT_PARAMETERS_MAX;
    return sealed
               ? SS_OK
               : ss_fail(error, SS_INVALID, "the %s back end cannot seal a key: that takes a build for SGX",
                         enclave_facts().backend);
}

ss_status key_slot_create(struct key_slot *slot, const struct secret *secret, const uint8_t key[KEY_BYTES],
                          struct ss_error *error)
{
    uint8_t root[SECRET_KEY_BYTES];
    struct agreement agreement;

    *slot = (struct key_slot){ .kind = secret->kind };
    if (choose_parameters(slot, secret, error))
        return error->status;

    bool done = !find_root(slot, secret, root, error) && name_key(root, slot->name) &&
                !agree_as_owner(root, NULL, &agreement);
    if (done) {
        memcpy(slot->public_key, agreement.public_key, CURVE_BYTES);
        memcpy(slot->proof, agreement.proof, KEY_BYTES);
    }
    OPENSSL_cleanse(root, sizeof root);
    OPENSSL_cleanse(&agreement, sizeof agreement);
    return done && key_slot_wrap(slot, key) ? SS_OK : no_memory(error);
}
