/* stoppable.h (trusted): ends one call of an SQL function when its statement is cancelled. SQLite polls only
 * between calls. A guard in the function's loop counts the work and, once told to stop, gives whichever
 * answer ends that loop soonest. So the function frees what it holds, and its result is then replaced by an
 * error. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "replace.h"

struct sqlite3_context;
struct sqlite3_value;

typedef void sql_function(struct sqlite3_context *context, int count, struct sqlite3_value **arguments);

struct stoppable_call {
    struct sqlite3_context *context; /* NULL between calls, when no guard stops anything */
    int64_t work_left;               /* until the next poll */
    int failure;                     /* a SQLite result code */
};

extern _Thread_local struct stoppable_call stoppable_call;

bool stoppable_poll(void);
void stoppable_fail(struct sqlite3_context *context);
/* For work that cannot be stopped once begun: a server refuses too much of it. */
bool stops_before_multiplying(int64_t digits, int64_t other_digits);

/* `work` is roughly in bytes compared. */
static inline bool stops_before(int64_t work)
{
    return __builtin_expect((stoppable_call.work_left -= work + 1) < 0, false) && stoppable_poll();
}

static inline void call_stoppably(sql_function *function, struct sqlite3_context *context, int count,
                                  struct sqlite3_value **arguments)
{
    struct sqlite3_context *outer = stoppable_call.context;

    stoppable_call.context = context;
    function(context, count, arguments);
    stoppable_call.context = outer;
    if (stoppable_call.failure)
        stoppable_fail(context);
}

/* In place of the name and parameters in the definition of a static SQL function. */
#define STOPPABLE(name, ...)                                                                                 \
    stoppable_##name(__VA_ARGS__);                                                                           \
    static void name(sqlite3_context *context, int count, sqlite3_value **arguments)                         \
    {                                                                                                        \
        call_stoppably(stoppable_##name, context, count, arguments);                                         \
    }                                                                                                        \
    static void stoppable_##name(__VA_ARGS__)
#define IS_IN_STOPPABLE (__builtin_strncmp(__func__, "stoppable_", 10) == 0)
#define STOP_BEFORE(work, probe, call, answer) REPLACE(probe, call, (stops_before(work) ? (answer) : (call)))
