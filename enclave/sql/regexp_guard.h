/* regexp_guard.h (trusted): makes SQLite's ext/misc/regexp.c safe on hostile patterns, without changing it.
 * It recurses without limit on '(', numbers its states in 16 bits without checking, and goes on with a broken
 * program when an allocation fails. The build includes this ahead of it, with REGEXP_REDIRECT. */
#pragma once

#include <sqlite3.h>

#include "sql/stoppable.h"

int regexp_create_function(sqlite3 *db, const char *name, int count, int flags, void *data,
                           sql_function *function, sql_function *step,
                           void (*final)(sqlite3_context *context));
/* For the compiled program. Does not return if it cannot give the memory. */
void *regexp_resize(void *block, sqlite3_uint64 size);

#ifdef REGEXP_REDIRECT
#define sqlite3_create_function regexp_create_function
#define sqlite3_malloc(size) regexp_resize(NULL, size)
#define sqlite3_realloc64 regexp_resize
/* A match ends when it has no state left. */
#define re_add_state(set, state) STOP_BEFORE(pRe->nState, set, re_add_state(set, state), (void)0)
#endif
