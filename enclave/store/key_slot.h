/* key_slot.h (trusted): a database's key, wrapped for one secret.
 *
 * The secret yields an X25519 key pair and a proof. Wrapping takes only the public key and the proof, so a
 * new key can be wrapped for every slot with one secret present. Both are stored encrypted, so nobody without
 * a secret can wrap a key of their own choosing and pass off a forged file. */
#pragma once

#include "common/secret.h"
#include "platform/backend.h"
#include "store/seal.h"

enum {
    CURVE_BYTES = 32,
    SLOT_PARAMETERS_MAX = SECRET_KEY_BYTES + SEALING_OVERHEAD
};

struct key_slot {
    /* In the clear. */
    enum slot_kind kind;
    uint8_t name[KEY_NAME_BYTES];
    size_t parameters_size;
    _Alignas(8) uint8_t parameters[SLOT_PARAMETERS_MAX]; /* scrypt's, or the sealed secret */
    uint8_t ephemeral_key[CURVE_BYTES];
    uint8_t wrapped[sizeof(struct stamp) + KEY_BYTES];
    /* Encrypted. */
    uint32_t number;
    uint64_t added; /* by the host's clock */
    uint8_t public_key[CURVE_BYTES];
    uint8_t proof[KEY_BYTES];
    char label[KEY_LABEL_BYTES_MAX + 1];
};

/* Fills all but the number, the time and the label. */
ss_status key_slot_create(struct key_slot *slot, const struct secret *secret, const uint8_t key[KEY_BYTES],
                          struct ss_error *error);
bool key_slot_wrap(struct key_slot *slot, const uint8_t key[KEY_BYTES]);
/* Needs only the clear part. SS_REFUSED if the secret is not this slot's, with a message only if there is
 * more to say; SS_VIOLATION, with none, if it is and the slot is damaged. */
ss_status key_slot_unwrap(const struct key_slot *slot, const struct secret *secret, uint8_t key[KEY_BYTES],
                          struct ss_error *error);
