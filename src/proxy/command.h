/* command.h (untrusted): what a statement's first words say about it. */
#pragma once

#include "text/display.h"

enum pg_verb {
    /* The server runs these. */
    PG_SELECT,
    PG_CHANGE, /* of rows, which its tag counts */
    PG_CALL,
    PG_DEFINE, /* and whatever else */
    PG_UPKEEP, /* cannot run in a transaction, or does nothing there */
    PG_SAVEPOINT,
    PG_ROLLBACK_TO,
    PG_SHOW,
    /* The proxy acts on these. */
    PG_EMPTY,
    PG_BEGIN,
    PG_COMMIT,
    PG_ROLLBACK,
    PG_SET,
    PG_RESET,
    PG_DEALLOCATE,
    PG_DISCARD,
    PG_CLOSE_ALL,
    PG_UNLISTEN,
    PG_UNSUPPORTED,
};

struct pg_command {
    enum pg_verb verb;
    char tag[32];          /* without a count */
    struct text arguments; /* what follows the first word */
    const char *advice;    /* for one that is not supported */
};

struct pg_command pg_command_of(struct text sql);

static inline bool pg_runs_on_server(enum pg_verb verb)
{
    return verb < PG_EMPTY;
}
