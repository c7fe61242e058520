#include "sql/regexp_guard.h"

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GROUPS_MAX = 1000,
    ARRAY_BYTES_MAX = UINT16_MAX * sizeof(int), /* the larger of its arrays has an int for each state */
    BLOCKS = 3                                  /* the program, and those two arrays */
};

static sql_function *_Atomic unguarded;

static _Thread_local struct {
    jmp_buf escape;
    void *blocks[BLOCKS];
} compilation;

void *regexp_resize(void *block, sqlite3_uint64 size)
{
    void **place = compilation.blocks;

    while (place < compilation.blocks + BLOCKS - 1 && *place != block)
        place++;
    if (size > ARRAY_BYTES_MAX)
        longjmp(compilation.escape, SQLITE_TOOBIG);
    if (!(block = sqlite3_realloc64(block, size)))
        longjmp(compilation.escape, SQLITE_NOMEM);
    *place = block;
    return block;
}

static void compile_and_match(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    for (size_t i = 0; i < BLOCKS; i++)
        compilation.blocks[i] = NULL;
    switch (setjmp(compilation.escape)) {
    case 0:
        unguarded(context, count, arguments);
        return;
    case SQLITE_NOMEM:
        sqlite3_result_error_nomem(context);
        break;
    default:
        sqlite3_result_error(context, "the regular expression is too large once its repeats are written out",
                             -1);
    }
    for (size_t i = 0; i < BLOCKS; i++)
        sqlite3_free(compilation.blocks[i]);
}

static void guarded(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    size_t groups = 0;

    if (sqlite3_get_auxdata(context, 0)) { /* compiled for an earlier row */
        unguarded(context, count, arguments);
        return;
    }
    for (const unsigned char *pattern = sqlite3_value_text(arguments[0]); pattern && *pattern; pattern++)
        groups += *pattern == '(';
    if (groups > GROUPS_MAX)
        sqlite3_result_error(context, "a regular expression can have 1000 opening parentheses at most", -1);
    else
        compile_and_match(context, count, arguments);
}

static void guarded_and_stoppable(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    call_stoppably(guarded, context, count, arguments);
}

/* regexp and regexpi are one function, told apart by `data`. */
int regexp_create_function(sqlite3 *db, const char *name, int count, int flags, void *data,
                           sql_function *function, sql_function *step,
                           void (*final)(sqlite3_context *context))
{
    unguarded = function;
    return sqlite3_create_function(db, name, count, flags, data, guarded_and_stoppable, step, final);
}
