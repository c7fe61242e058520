/* runtime.h (trusted): what SQLite needs of an operating system, apart from files. */
#pragma once

#include <stdbool.h>

#include <sqlite3.h>

#include "common/status.h"

/* Once, before any other use of SQLite. */
ss_status sql_runtime_start(void);

/* SQLite has no limit on chains of views and CTEs, or on queries that run queries, but it allocates as it
 * descends and unwinds cleanly when it cannot. So from here on, this thread's allocations fail deep in its
 * stack. */
void sql_limit_stack(void);
bool sql_stack_exhausted(void);

/* A VFS with randomness and the host's clock, which opens nothing. Others start as copies of it. */
extern const sqlite3_vfs fileless_vfs;
