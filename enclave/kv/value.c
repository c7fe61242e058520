#include "kv/value.h"

#include <string.h>

#include "platform/untrusted.h"

/* A record as store/seal.h has it. The padding aligns what goes to the pool. */
enum {
    PADDING_BYTES = 4,
    PAYLOAD_AT = PADDING_BYTES + sizeof(struct stamp)
};

_Static_assert(PAYLOAD_AT % 8 == 0 && sizeof(struct stamp) <= sizeof(struct payload_secret), "a stamp fits");

void kv_tools_free(struct kv_tools *tools)
{
    payload_cipher_free(&tools->cipher);
    sealer_destroy(&tools->sealer);
    writer_free(&tools->scratch);
}

static uint8_t *begin_record(struct kv_tools *tools, size_t size)
{
    writer_rewind(&tools->scratch, 0);

    uint8_t *record = writer_reserve(&tools->scratch, PAYLOAD_AT + size);
    return record ? memset(record, 0, PADDING_BYTES) : NULL;
}

static bool has_sealer(const struct kv *kv, struct kv_tools *tools)
{
    return tools->sealer.encryption || !sealer_init(&tools->sealer, kv_sealing_key(kv), "value");
}

bool kv_write_value(struct kv *kv, struct kv_tools *tools, struct kv_entry *entry, const void *value)
{
    if (entry->form == KV_SMALL) {
        memcpy(kv_inner_bytes(entry), value, entry->size);
        return true;
    }

    uint8_t *record = has_sealer(kv, tools) ? begin_record(tools, entry->size) : NULL;
    bool is_sealed = record && seal_record(&tools->sealer, record, PADDING_BYTES, value, entry->size);
    if (is_sealed) {
        memcpy(kv_inner_bytes(entry), record + PADDING_BYTES, sizeof(struct stamp));
        copy_out(kv_untrusted_payload(kv, entry), record + PAYLOAD_AT, entry->size);
    }
    writer_consume(&tools->scratch, 0);
    return is_sealed;
}

static ss_status open_record(struct kv_tools *tools, struct kv_entry *entry, uint8_t *record, uint8_t *value)
{
    if (entry->form == KV_BY_ENCLAVE) {
        memcpy(record + PADDING_BYTES, kv_inner_bytes(entry), sizeof(struct stamp));
        if (!unseal_record(&tools->sealer, record, PADDING_BYTES, value, entry->size))
            return SS_VIOLATION;
        return SS_OK;
    }
    return payload_open(&tools->cipher, (const struct payload_secret *)kv_inner_bytes(entry),
                        record + PAYLOAD_AT, value, entry->size);
}

ss_status kv_read_value(struct kv *kv, struct kv_tools *tools, struct kv_entry *entry, uint8_t *value)
{
    if (entry->form == KV_SMALL) {
        memcpy(value, kv_inner_bytes(entry), entry->size);
        return SS_OK;
    }

    bool has_tool =
        entry->form == KV_BY_ENCLAVE ? has_sealer(kv, tools) : payload_cipher_prepare(&tools->cipher);
    uint8_t *record = has_tool ? begin_record(tools, entry->size) : NULL;
    if (!record)
        return SS_NOMEM;
    copy_in(record + PAYLOAD_AT, kv_untrusted_payload(kv, entry), entry->size);

    ss_status status = open_record(tools, entry, record, value);
    writer_consume(&tools->scratch, 0);
    return status;
}
