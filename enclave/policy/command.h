/* command.h (trusted): the statements that SQLite does not know: GRANT, REVOKE, CREATE and DROP PROCEDURE,
 * and CALL. */
#pragma once

#include "common/wire.h"
#include "policy/scan.h"
#include "sql/connection.h"

/* One run of a statement that changes the rules. Without a connection its syntax is only checked. */
struct rule_change {
    struct scan scan;
    struct connection *connection;
    const char *notice;
};

/* The scan is past the words that chose it, and is left at the statement's end. */
typedef ss_status rule_changer(struct rule_change *change, struct ss_error *error);
rule_changer grant_rights, revoke_rights, create_procedure, replace_procedure, drop_procedure;

/* NULL, and the scan unmoved, if the statement is another. */
rule_changer *choose_changer(struct scan *scan);
/* Runs it as one atomic statement. */
ss_status change_rules(struct connection *connection, rule_changer *changer, const char *text,
                       const char **notice, struct ss_error *error);
/* For a name that is no longer, or not yet, a user's. */
ss_status forget_grantee(struct connection *connection, const char *user, struct ss_error *error);

/* For the commands themselves. */

/* One statement of the enclave's own, as for sqlite3_mprintf. */
ss_status run_own(struct connection *connection, struct ss_error *error, const char *format, ...);

/* Loads the rules again if another connection has changed them; and has every connection do so. */
ss_status update_rules(struct connection *connection, struct ss_error *error);
ss_status publish_rules(struct connection *connection, struct ss_error *error);

struct atomic {
    struct connection *connection;
    bool is_open, is_outermost;
};

/* Takes a snapshot or the write lock, and brings the rules up to date. End it whatever the result. */
ss_status atomic_begin(struct atomic *atomic, struct connection *connection, bool writes,
                       struct ss_error *error);
/* Keeps what was done only if `status` is SS_OK. */
ss_status atomic_end(struct atomic *atomic, ss_status status, struct ss_error *error);
