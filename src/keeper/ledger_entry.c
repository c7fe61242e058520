#include "keeper/ledger_entry.h"

#include <string.h>

#define ENTRY_MAGIC "sqlshield ledger"

size_t ledger_entry_encode(const char *name, uint64_t stamp, const struct ledger_record *record,
                           uint8_t entry[LEDGER_ENTRY_MAX])
{
    struct writer writer = writer_into(entry, LEDGER_ENTRY_MAX);

    record_begin(&writer, ENTRY_MAGIC);
    write_text(&writer, name);
    write_u64(&writer, stamp);
    write_string(&writer, record->bytes, record->size);
    return record_end(&writer) ? writer.size : 0;
}

enum record_state ledger_entry_decode(const char *name, const uint8_t *entry, size_t size, uint64_t *stamp,
                                      struct ledger_record *record)
{
    struct reader fields;
    size_t contents_size;
    enum record_state state = record_open(entry, size, ENTRY_MAGIC, &fields);

    if (state != RECORD_SOUND)
        return state;
    const char *found_name = read_string(&fields, NULL);
    uint64_t found_stamp = read_u64(&fields);
    const char *contents = read_string(&fields, &contents_size);

    if (!reader_finished(&fields) || strcmp(found_name, name) != 0 || contents_size > LEDGER_RECORD_MAX)
        return RECORD_DAMAGED;
    *stamp = found_stamp;
    record->size = contents_size;
    memcpy(record->bytes, contents, contents_size);
    return RECORD_SOUND;
}

ss_status ledger_entry_refuse(enum record_state state, const char *place, struct ss_error *error)
{
    if (state == RECORD_NEWER)
        return ss_fail(error, SS_HOST,
                       "the keeper's record %.700s was written by a later release; upgrade sqlshield", place);
    return ss_fail(
        error, SS_VIOLATION,
        "the keeper's record %.700s is damaged; recover what depends on it from a backup, with the "
        "recovery key",
        place);
}
