/* functions.h (trusted): what a connection gets beyond core SQLite. Each returns a SQLite result code. */
#pragma once

#include <sqlite3.h>

#include "vme/vme.h"

/* The ext/misc modules that sqlite3's shell has, and the statistical aggregates. */
int register_functions(sqlite3 *db);
int register_aggregates(sqlite3 *db);
/* The sqlshield_stats table. */
int register_stats(sqlite3 *db, struct vme *vme);
