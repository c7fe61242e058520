/* functions.h (trusted): what a connection gets beyond core SQLite. */
#pragma once

#include <stdbool.h>

#include <sqlite3.h>

#include "common/status.h"

/* The ext/misc modules that sqlite3's shell has, and the statistical aggregates. Return SQLite's code. */
int register_functions(sqlite3 *db);
int register_aggregates(sqlite3 *db);

/* What sha3_query asks in place of sqlite3_stmt_readonly, which COMMIT and DETACH pass too. */
int is_query(sqlite3_stmt *statement);
