/* value.h (trusted): the only code that takes a payload into the enclave, or makes one there. */
#pragma once

#include "common/cursor.h"
#include "kv/kv.h"
#include "store/seal.h"

/* All zeroes at first. One thread at a time. */
struct kv_tools {
    struct payload_cipher cipher;
    struct sealer sealer;
    struct writer scratch;
};

void kv_tools_free(struct kv_tools *tools);

/* Gives a new entry of the form KV_SMALL or KV_BY_ENCLAVE its value. False if memory runs out. */
bool kv_write_value(struct kv *kv, struct kv_tools *tools, struct kv_entry *entry, const void *value);
/* `value` has room for the entry's size. SS_NOMEM, or SS_VIOLATION if the payload is not the one stored. */
ss_status kv_read_value(struct kv *kv, struct kv_tools *tools, struct kv_entry *entry, uint8_t *value);
