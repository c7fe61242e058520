/* run_sql.h (untrusted): runs the user's SQL and prints its results and errors. */
#pragma once

#include "shell/state.h"

/* sqlite3 words an error by where the SQL came from. */
struct origin {
    enum {
        FROM_ARGUMENT,
        FROM_TERMINAL,
        FROM_SCRIPT
    } kind;
    size_t line;
};

/* Runs the statements of `sql` until one fails. The text is changed during the call only. */
ss_status run_sql(struct shell *shell, char *sql, struct origin origin);
