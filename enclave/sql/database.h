/* database.h (trusted): a database, which its connections share: one VME and the main file in it. */
#pragma once

#include "kv/kv.h"
#include "vme/durable.h"

struct database {
    struct vme *vme;
    struct vme_file *file;
    /* The rest is zero for a database in memory. */
    enum purpose purpose;
    struct secret secret;          /* which ATTACH also tries */
    _Atomic bool defers;           /* PRAGMA synchronous=NORMAL */
    _Atomic bool leaves_old_pages; /* see vme_change_keys; until the user has been told */
    bool shares_key;               /* it was adopted without a rotation */
    struct kv *kv;                 /* while it is served */
    struct database *next;         /* among those that have a file */
};

/* NULL and 0 choose the defaults. */
struct database_settings {
    const struct vme_mode *mode;
    uint64_t warm_size;
    struct damage_watch *watch;
    struct anchor_choice anchor; /* to create or adopt */
};

/* In memory. NULL and 0 choose the default mode and warm size. */
ss_status database_create(struct database *database, const struct vme_mode *mode, uint64_t warm_size,
                          struct ss_error *error);
/* In a file, for any purpose of common/wire.h. It must not move while it is open. */
ss_status database_open(struct database *database, const char *path, enum purpose purpose,
                        const struct secret *secret, const struct database_settings *settings,
                        struct ss_error *error);
/* After its connections; see vme_file_close. Both are harmless on all zeroes, which they leave behind. */
ss_status database_close(struct database *database, bool *log_remains, struct ss_error *error);
void database_destroy(struct database *database);
/* database_close. `outcome` is the error or else, if it has a message, a notice for the user. */
ss_status database_close_telling(struct database *database, struct ss_error *outcome);

/* Before a client is answered: waits until every commit is durable, unless the database defers that. */
ss_status database_settle(struct database *database, struct ss_error *error);
/* Settles what has been deferred, and ticks, in every database that has a file. A failure is left for that
 * database's next use. */
void database_settle_all(void);

/* vme_change_keys, which it tries for a few seconds while the database is in use. */
ss_status database_change_keys(struct database *database, const struct key_change *change,
                               struct ss_error *error);
/* Adds to the violation log of a database in a file. */
void database_log(const struct database *database, enum event_kind kind);

/* A mode that encrypts also encrypts the database's file, for good. */
ss_status database_set_mode(struct database *database, const struct vme_mode *mode, struct ss_error *error);
/* Another database's file, for reading, in this one's VME. */
ss_status database_attach(struct database *database, const char *path, struct vme_file **file,
                          struct ss_error *error);
/* NULL, or what to tell the user about the last change of keys. Returned once. */
const char *database_take_notice(struct database *database);
