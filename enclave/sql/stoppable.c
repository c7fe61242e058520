#include "sql/stoppable.h"

#include "sql/connection.h"

enum {
    WORK_BETWEEN_POLLS = 1 << 20,
    SERVED_DIGIT_PRODUCTS_MAX = 1000 * 1000 * 1000 /* a few seconds */
};

_Thread_local struct stoppable_call stoppable_call;

/* After a failure no work is left, so every guard comes here. */
bool stoppable_poll(void)
{
    struct stoppable_call *call = &stoppable_call;

    if (call->context && !call->failure) {
        const struct connection *connection = connection_of(sqlite3_context_db_handle(call->context));

        if (connection && connection_cancelled(connection))
            call->failure = SQLITE_INTERRUPT;
    }
    call->work_left = call->failure ? 0 : WORK_BETWEEN_POLLS;
    return call->failure;
}

void stoppable_fail(sqlite3_context *context)
{
    sqlite3_result_error(
        context,
        stoppable_call.failure == SQLITE_INTERRUPT
            ? "interrupted"
            : "a server does not multiply numbers whose counts of digits have a product above "
              "1,000,000,000: use shorter ones",
        -1);
    sqlite3_result_error_code(context, stoppable_call.failure);
    if (!stoppable_call.context) /* or the call that it is within fails too */
        stoppable_call.failure = SQLITE_OK;
}

bool stops_before_multiplying(int64_t digits, int64_t other_digits)
{
    int64_t work = digits * other_digits;

    if (work > SERVED_DIGIT_PRODUCTS_MAX && stoppable_call.context &&
        connection_is_served(sqlite3_context_db_handle(stoppable_call.context)))
        stoppable_call.failure = SQLITE_TOOBIG;
    return stops_before(work);
}
