/* runtime.h (trusted): what SQLite needs of an operating system, apart from files. */
#pragma once

#include <stdbool.h>

#include <sqlite3.h>

#include "common/status.h"

/* Once, before any other use of SQLite. */
ss_status sql_runtime_start(void);

/* SQLite has no limit on chains of views and CTEs, or on queries that run queries, but it allocates as it
 * descends and unwinds cleanly when it cannot. So from here on, this thread's allocations fail deep in its
 * stack, and so do the calls in sqlite_guard.h. */
void sql_limit_stack(void);
bool sql_stack_exhausted(void);

/* What SQLite may allocate for one session. */
struct sql_allowance {
    uint64_t used, limit;
    bool was_exceeded; /* since sql_limit_stack */
};

/* Charges what SQLite allocates and frees on this thread from now on; NULL charges nobody. */
void sql_use_allowance(struct sql_allowance *allowance);
/* For memory that is not SQLite's. Always true. */
bool sql_exceed_allowance(void);
/* The limit, or 0 if it was not exceeded. */
uint64_t sql_exceeded_allowance(void);

/* A VFS with randomness and the host's clock, which opens nothing. Others start as copies of it. */
extern const sqlite3_vfs fileless_vfs;
