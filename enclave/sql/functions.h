/* functions.h (trusted): what a connection gets beyond core SQLite. Each returns a SQLite result code. */
#pragma once

#include <sqlite3.h>

#include "vme/vme.h"

/* The ext/misc modules that sqlite3's shell has, and the statistical aggregates. */
int register_functions(sqlite3 *db);
int register_aggregates(sqlite3 *db);
/* The sqlshield_stats table. */
int register_stats(sqlite3 *db, struct vme *vme);

/* The build gives this to ext/misc/regexp.c in place of sqlite3_create_function. */
typedef void sql_function(sqlite3_context *context, int count, sqlite3_value **arguments);
int create_guarded_regexp(sqlite3 *db, const char *name, int count, int flags, void *data,
                          sql_function *function, sql_function *step,
                          void (*final)(sqlite3_context *context));
