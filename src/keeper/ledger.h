/* ledger.h (keeper): the keeper's state: named records, each a durable compare-and-swap register, in a folder
 * or in an etcd cluster. Any number of threads and processes may use one ledger at once, and calls on
 * different records do not wait for one another. No call raises SIGPIPE or waits on the network for more than
 * a few seconds.
 *
 * A revision is 0 while a record is absent, and rises by some amount with each swap. Records are never
 * removed, so a revision never comes back. Any call may fail with:
 *
 *   SS_INVALID    a bad name, size or setting; nothing was done
 *   SS_VIOLATION  the stored record is damaged, which is never reported as absence
 *   SS_HOST       the store failed or is out of reach */
#pragma once

#include "common/status.h"

enum {
    /* A name is 1 to this many letters, digits and characters of "._-:/", and does not start with a dot. */
    LEDGER_NAME_MAX = 128,
    LEDGER_RECORD_MAX = 3840,
};

struct ledger;

/* It may hold keys: wipe it after use. The ledger wipes its own copies. */
struct ledger_record {
    uint64_t revision;
    size_t size;
    uint8_t bytes[LEDGER_RECORD_MAX];
};

/* With no URL the ledger is the folder, and the other etcd settings must be NULL. */
struct ledger_settings {
    const char *folder; /* its own; made with its parents if need be */

    const char *const *etcd_urls; /* members of one cluster: https://HOST:PORT, or http:// on loopback */
    size_t etcd_url_count;
    const char *etcd_prefix;      /* --etcd-prefix: of every key; NULL for "/sqlshield/" */
    const char *etcd_ca;          /* --etcd-ca: a PEM file; https needs it */
    const char *etcd_certificate; /* --etcd-cert and --etcd-key: PEM files, both or neither */
    const char *etcd_key;
};

/* Copies the settings. Fails unless the store answers, so that a mistake shows at the start. */
ss_status ledger_open(const struct ledger_settings *settings, struct ledger **ledger, struct ss_error *error);
/* After every other call has returned. Ignores NULL. */
void ledger_close(struct ledger *ledger);

/* Sees every swap that was done before the call began, and none that a crash could still undo. An absent
 * record is SS_OK with a revision and size of 0. */
ss_status ledger_read(struct ledger *ledger, const char *name, struct ledger_record *record,
                      struct ss_error *error);

/* Replaces the record if its revision is `expected`; 0 creates it. One call takes effect at most once.
 *
 *   SS_OK     done and durable, and `*revision` is the new one
 *   SS_BUSY   a conflict: the revision was another, and this call has not taken effect and never will
 *   SS_HOST   unknown: it may have taken effect, or still may while the revision is `expected`. Read again
 *             and look at the contents; a later conflict may be with this very call */
ss_status ledger_swap(struct ledger *ledger, const char *name, uint64_t expected, const void *bytes,
                      size_t size, uint64_t *revision, struct ss_error *error);

/* Any status but SS_OK ends the list and is its result. It may call the ledger. */
typedef ss_status ledger_visitor(void *context, const char *name, struct ss_error *error);

/* Visits the names that start with `prefix`, which may be empty, in the order of strcmp. */
ss_status ledger_list(struct ledger *ledger, const char *prefix, ledger_visitor *visit, void *context,
                      struct ss_error *error);
