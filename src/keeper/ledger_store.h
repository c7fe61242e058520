/* ledger_store.h (keeper): what a kind of store gives ledger.c, which has checked every name and size. */
#pragma once

#include <stdbool.h>

#include "keeper/ledger.h"

struct ledger_store {
    ss_status (*read)(struct ledger *ledger, const char *name, struct ledger_record *record,
                      struct ss_error *error);
    /* `next` brings the expected revision and takes the new one. SS_BUSY needs no message. */
    ss_status (*swap)(struct ledger *ledger, const char *name, struct ledger_record *next,
                      struct ss_error *error);
    ss_status (*list)(struct ledger *ledger, const char *prefix, ledger_visitor *visit, void *context,
                      struct ss_error *error);
    void (*close)(struct ledger *ledger);
};

/* The first member of a store's own state. */
struct ledger {
    const struct ledger_store *store;
};

/* Both may leave a ledger to be closed after a failure. */
ss_status ledger_open_folder(const char *folder, struct ledger **ledger, struct ss_error *error);
ss_status ledger_open_etcd(const struct ledger_settings *settings, struct ledger **ledger,
                           struct ss_error *error);

bool is_ledger_name(const char *name);
ss_status ledger_lacks_memory(struct ss_error *error);
