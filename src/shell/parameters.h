/* parameters.h (untrusted): the values that .parameter binds. The shell holds them, because defensive mode
 * refuses sqlite3's table temp.sqlite_parameters. */
#pragma once

#include "shell/state.h"

/* A value for each of the statement's parameters, for free(), or NULL for lack of memory. They are valid
 * until the next .parameter. */
struct value *parameters_for(const struct shell *shell, const struct statement_info *info);
void parameters_clear(struct shell *shell);
