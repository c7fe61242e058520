/* secret.h (both sides): what opens a database, and the key slots that it opens. The numbers are stored and
 * travel on the wire, so they never change. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SECRET_KEY_BYTES = 32,
    KEY_NAME_BYTES = 8,
    PASSPHRASE_BYTES_MAX = 1024,
    KEY_LABEL_BYTES_MAX = 64,
    KEY_SLOTS_MAX = 16
};

enum slot_kind {
    SLOT_NONE = 0, /* as a secret: whichever key file the host has for the database */
    SLOT_KEY_FILE = 1,
    SLOT_PASSPHRASE = 2,
    SLOT_RECOVERY = 3,
    SLOT_SEALED = 4,
    SLOT_KEEPER = 5, /* no request carries it as a secret */
};

/* A key file and a recovery key are SECRET_KEY_BYTES of randomness, and either kind opens the other's slot.
 * SLOT_NONE and SLOT_SEALED have no bytes. */
struct secret {
    enum slot_kind kind;
    size_t size;
    uint8_t bytes[PASSPHRASE_BYTES_MAX];
};

/* Whether the host can have it used without an owner. It then only starts a server, verifies and backs up. */
static inline bool is_unattended(enum slot_kind kind)
{
    return kind == SLOT_SEALED || kind == SLOT_KEEPER;
}

/* The public name by which a key finds its slot, and a slot its key file. False if memory runs out. */
bool name_key(const uint8_t key[SECRET_KEY_BYTES], uint8_t name[KEY_NAME_BYTES]);
