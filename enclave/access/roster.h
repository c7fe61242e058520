/* roster.h (trusted): who may use a database through a server, and that server's key. It is the database's
 * annex (docs/format.md), so no SQL reaches it and each change is a durable commit of its own. */
#pragma once

#include "access/user.h"
#include "common/keeping.h"
#include "common/shares.h"
#include "sql/database.h"

enum {
    SERVER_SEED_BYTES = 32
};

/* The terms of a locked database. */
struct quorum {
    uint8_t threshold; /* 0 if it is not locked */
    struct builds builds;
    struct polynomial polynomial; /* of its recovery key */
};

struct roster {
    struct quorum quorum;
    bool awaits_claim;
    uint8_t database_id[DATABASE_ID_BYTES]; /* that the server key was made for; zeroes if there is none */
    uint8_t server_seed[SERVER_SEED_BYTES];
    struct user *users;
    size_t count;
};

/* Wipe it whatever the result. */
ss_status roster_read(struct database *database, struct roster *roster, struct ss_error *error);
void roster_wipe(struct roster *roster);

typedef ss_status roster_edit(struct roster *roster, const void *context, struct ss_error *error);

/* One commit, with whatever else `change` asks for. It fails rather than leave no owner where there was one.
 */
ss_status roster_change(struct database *database, struct key_change change, roster_edit *edit,
                        const void *context, struct ss_error *error);

/* Fails if a locked database would lack a quorum. */
ss_status roster_check(const struct roster *roster, struct ss_error *error);

/* NULL if there is none. Letter case does not tell names apart. */
struct user *roster_find(const struct roster *roster, const char *name);
struct user *roster_find_key(const struct roster *roster, const uint8_t key[PUBLIC_KEY_BYTES]);
ss_status roster_add(struct roster *roster, const struct user *user, struct ss_error *error);
ss_status roster_remove(struct roster *roster, const char *name, struct ss_error *error);
