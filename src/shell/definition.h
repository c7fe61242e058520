/* definition.h (untrusted): prints CREATE statements so that they can be run again. */
#pragma once

#include <sqlite3.h>

#include "shell/state.h"

/* Appends an identifier, in quotes only if it needs them. */
void append_name(sqlite3_str *sql, const char *name);
/* Prints `sql` and its semicolon. With `indent`, a long table or index gets a line for each column. */
ss_status print_definition(const struct output *output, const char *sql, bool indent);
