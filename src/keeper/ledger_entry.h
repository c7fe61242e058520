/* ledger_entry.h (keeper): a record as either store keeps it, in the frame of host/record.h: its name, a u64
 * stamp whose meaning is the store's, and its contents. The name catches an entry in another's place. */
#pragma once

#include "host/record.h"
#include "keeper/ledger.h"

enum {
    LEDGER_ENTRY_MAX = RECORD_FRAME_BYTES + (4 + LEDGER_NAME_MAX + 1) + 8 + (4 + LEDGER_RECORD_MAX + 1)
};

/* Returns the entry's size, or 0 with ENOMEM in errno. */
size_t ledger_entry_encode(const char *name, uint64_t stamp, const struct ledger_record *record,
                           uint8_t entry[LEDGER_ENTRY_MAX]);
/* Only a sound entry sets the stamp and the record's contents. The revision is left alone. */
enum record_state ledger_entry_decode(const char *name, const uint8_t *entry, size_t size, uint64_t *stamp,
                                      struct ledger_record *record);
/* The error for any other state. `place` says where the entry is. */
ss_status ledger_entry_refuse(enum record_state state, const char *place, struct ss_error *error);
