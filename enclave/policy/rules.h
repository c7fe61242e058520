/* rules.h (trusted): a database's grants and procedures. They are rows of a table that only the enclave
 * writes (docs/format.md). A connection loads them with the schema, and each change counts as one of the
 * schema, so SQLite compiles every prepared statement again before it next runs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <sqlite3.h>

#include "common/rules_table.h"

#define EVERYONE "*" /* PUBLIC, which is no user's name */

enum rule_kind {
    RULE_SELECT,
    RULE_INSERT,
    RULE_UPDATE,
    RULE_DELETE,
    RULE_EXECUTE,
    RULE_PROCEDURE,
    RULE_KINDS
};

extern const char *const rule_kind_names[RULE_KINDS];

struct policy_rule {
    enum rule_kind kind;
    char *object;  /* a table, view or procedure */
    char *part;    /* a column, or "" for the whole; a procedure's parameters */
    char *grantee; /* "" for a procedure */
    char *author;  /* "" for a holder of the database's key */
    char *sql;     /* a procedure's definition, from its parameters on */
};

/* Any call that compiles or runs SQL may load them again, so no pointer into them outlasts one. */
struct rules {
    struct policy_rule *list; /* in the order of their objects */
    size_t count;
    bool has_table;
    uint64_t generation;
};

/* Returns SQLite's code. After a failure there are none. */
int rules_load(struct rules *rules, sqlite3 *db, bool has_table);
void rules_free(struct rules *rules);

/* A grant to the user or to everyone. `column` is "" for one on the whole object, and NULL for any. */
const struct policy_rule *find_grant(const struct rules *rules, const char *user, enum rule_kind kind,
                                     const char *object, const char *column);
const struct policy_rule *find_procedure(const struct rules *rules, const char *name);
bool is_granted_to(const struct policy_rule *rule, const char *user);
bool has_grants(const struct rules *rules, const char *user);
