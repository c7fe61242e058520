/* shelf.h (keeper): a ledger's records as cursors. Each begins with a u32 version. */
#pragma once

#include "common/cursor.h"
#include "keeper/ledger.h"

enum {
    SHELF_TRIES = 16 /* for a change that meets conflicts */
};

/* It may hold keys, so shelf_finish and shelf_write wipe it. */
struct shelved {
    char name[LEDGER_NAME_MAX + 1];
    struct ledger_record record;
    struct reader fields; /* of a record that was read; empty if that is absent */
    struct writer draft;
};

/* The record's name is `kind` and then `name`. */
ss_status shelf_read(struct ledger *ledger, const char *kind, const char *name, struct shelved *shelved,
                     struct ss_error *error);
/* Fails unless the fields were all there, and all read. */
ss_status shelf_finish(struct shelved *shelved, struct ss_error *error);

struct writer *shelf_draft(const char *kind, const char *name, struct shelved *shelved);
/* ledger_swap, from `*revision` to the one that it leaves there. */
ss_status shelf_write(struct ledger *ledger, struct shelved *shelved, uint64_t *revision,
                      struct ss_error *error);
