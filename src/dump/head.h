/* head.h (untrusted): what the first words of a statement say that it does, and to what. */
#pragma once

#include "text/tokens.h"

enum verb {
    VERB_NONE, /* only space, comments and semicolons */
    VERB_OTHER,
    VERB_BEGIN,
    VERB_COMMIT,
    VERB_ROLLBACK,
    VERB_ROLLBACK_TO,
    VERB_SAVEPOINT,
    VERB_RELEASE,
    VERB_PRAGMA,
    VERB_ATTACH, /* or DETACH */
    VERB_VACUUM,
    VERB_EXPLAIN,
    VERB_CREATE,
    VERB_DROP,
    VERB_ALTER,
    VERB_INSERT,
    VERB_UPDATE,
    VERB_DELETE,
};

struct head {
    enum verb verb;
    const char *type; /* of the object, as sqlite_schema spells it */
    bool is_virtual;
    bool overwrites;       /* REPLACE, or INSERT OR REPLACE */
    bool is_outside_main;  /* TEMP, or a name in another schema */
    struct sql_token name; /* of the object, PRAGMA or savepoint */
    struct text rest;      /* what follows the name, or the verb if that takes none */
};

struct head read_head(struct text sql);
/* Whether the statement does `verb` to that object of the main schema. */
bool head_is(const struct head *head, enum verb verb, const char *name);
