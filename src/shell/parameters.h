/* parameters.h (untrusted): the values that .parameter binds. Defensive mode reserves the name of sqlite3's
 * table temp.sqlite_parameters, so ours is sqlite$parameters. That is as long, which keeps the offsets of
 * errors, and is LIKE 'sqlite_%', which keeps it out of .tables. */
#pragma once

#include "shell/state.h"

/* All zeroes is an empty one. */
struct bindings {
    struct value *values;
    struct writer wire; /* holds their bytes */
};

/* Finds a value for each of the statement's parameters. Free them after a failure too. */
ss_status bindings_look_up(struct bindings *bindings, struct shell *shell, const struct statement_info *info);
void bindings_free(struct bindings *bindings);

/* Once .parameter has made the table, changes sqlite3's name for it into ours. */
void translate_parameter_table(const struct shell *shell, char *sql, size_t size);
/* For a session that has ended. */
void parameters_clear(struct shell *shell);
