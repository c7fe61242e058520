/* functions.h (trusted): what a connection gets beyond core SQLite. Each returns a SQLite result code. */
#pragma once

#include <stdbool.h>

#include <sqlite3.h>

#include "common/status.h"

/* The ext/misc modules that sqlite3's shell has, and the statistical aggregates. */
int register_functions(sqlite3 *db);
int register_aggregates(sqlite3 *db);
