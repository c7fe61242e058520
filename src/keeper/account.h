/* account.h (keeper): what a keeper holds for one name, as a record of its ledger (docs/keeper.md). */
#pragma once

#include "common/host_calls.h"
#include "common/keeping.h"
#include "common/secret.h"
#include "keeper/ledger.h"

enum {
    ACCOUNT_HOSTS_MAX = 16,
    VERIFIER_BYTES = 32
};

/* It holds a secret: wipe it after use. */
struct account {
    uint64_t revision; /* the ledger's; 0 if the name is not allowed */
    /* Fixed when the name is allowed. */
    bool attests;
    uint8_t secret[SECRET_KEY_BYTES];
    /* The operator's. */
    size_t host_count;
    uint8_t hosts[ACCOUNT_HOSTS_MAX][PUBLIC_KEY_BYTES];
    /* The database's, and all zeroes until it enrols. */
    uint64_t incarnation;
    uint8_t id[DATABASE_ID_BYTES];
    uint8_t holder[KEEPER_TOKEN_BYTES];
    uint8_t anchor[ANCHOR_BYTES];
    uint8_t verifier[VERIFIER_BYTES]; /* SHA-256 of the pass */
    struct builds builds;
    bool builds_may_debug; /* a debug enclave bound it to them */
};

ss_status account_read(struct ledger *ledger, const char *name, struct account *account,
                       struct ss_error *error);
/* ledger_swap, from the revision that it was read at. */
ss_status account_write(struct ledger *ledger, const char *name, struct account *account,
                        struct ss_error *error);
ss_status account_list(struct ledger *ledger, ledger_visitor *visit, void *context, struct ss_error *error);
/* The name of the database, of one that account_list visits. */
const char *account_name(const char *record_name);

/* The commit number in an anchor's value. */
uint64_t commit_of(const uint8_t anchor[ANCHOR_BYTES]);

/* Allows the name with these hosts, or replaces the hosts of one that is allowed. Nothing else of that
 * changes, and `attests` must be as it was. */
ss_status account_allow(struct ledger *ledger, const char *name, const struct account *wanted, bool *is_new,
                        struct ss_error *error);
