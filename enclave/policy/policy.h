/* policy.h (trusted): who a connection acts for, and under which rules. docs/access.md says what they mean.
 */
#pragma once

#include "common/serving.h"
#include "common/status.h"
#include "policy/rules.h"

struct actor {
    bool holds_key; /* of the database, so no rule could bind them */
    enum role role;
    char user[USER_NAME_BYTES_MAX + 1];
};

struct database;

struct policy {
    struct actor session;
    bool is_locked;              /* every user is then as a member */
    const struct actor *definer; /* while a statement BY_DEFINER is compiled or runs */
    struct rules rules;
    int (*authorizer)(void *, int, const char *, const char *, const char *,
                      const char *); /* the connection's */
    struct database *database;
    struct ss_error *denial; /* why the last statement failed with SQLITE_AUTH */
    bool blames_session; /* that is about the session's own settings, so even a definer's statement may tell
                            it */
    /* ROLE_NONE if there is no such user. */
    ss_status (*find_role)(const struct policy *policy, const char *user, enum role *role,
                           struct ss_error *error);
    /* Set by a change of the rules, until the session has dealt with its commit. */
    bool has_changed, has_revoked;

    /* The rest is the compiler's. */
    unsigned trigger_depth;
    bool is_suspended, names_temporary_view;
    const struct IdList *inserted_columns;
    struct {
        bool is_known, has_secrets;
        int cookie;
    } schema;
};

/* NULL for a handle that is no connection's. */
struct policy *policy_of(sqlite3 *db);
/* current_user(), sqlshield_grants and sqlshield_procedures. Returns SQLite's code. */
int register_policy(sqlite3 *db, struct policy *policy);
/* Whose rights the rule's view or procedure runs with. */
struct actor author_of(const struct policy_rule *rule);
/* Whether the session may be told why a definer's statement failed. The text could quote hidden data. */
bool shares_errors(const struct policy *policy, const struct actor *definer);
bool policy_encrypts(const struct policy *policy);
