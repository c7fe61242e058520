/* transaction.c (untrusted): PostgreSQL's transactions on SQLite's. In PostgreSQL all up to a Sync, or all of
 * a query, is one transaction, and an error dooms it. SQLite only undoes the statement, so the proxy keeps
 * the state. It begins a transaction of its own at the first write, and none for a write that is alone. */
#include <string.h>

#include "proxy/session.h"
#include "proxy/words.h"

static bool is_open_on_server(const struct pg_session *session)
{
    return client_state(session->client)->in_transaction;
}

/* A late cancel may hit the ROLLBACK. If it still fails, only ending the session can undo the changes. */
static bool roll_back(struct pg_session *session)
{
    struct pg_fault before = session->fault;

    while (is_open_on_server(session) && !pg_run_sql(session, "ROLLBACK"))
        if (strcmp(session->fault.code, PG_CANCELLED) != 0 || session->is_stopping) {
            session->fault.is_fatal = true;
            return false;
        }
    session->fault = before;
    return true;
}

/* The server may roll back for a failure that no statement reported, such as that of a portal being closed.
 */
static bool check_still_open(struct pg_session *session)
{
    return session->transaction == PG_IDLE || is_open_on_server(session) ||
           pg_fail(&session->fault, PG_ROLLED_BACK, "the server has rolled the transaction back: repeat it");
}

/* A COMMIT that fails ends the transaction too. */
static bool finish(struct pg_session *session, bool commits)
{
    pg_portals_close(session);

    bool has_committed = commits && check_still_open(session) &&
                         (!is_open_on_server(session) || pg_run_sql(session, "COMMIT"));

    if (!has_committed && session->has_changed_schema)
        pg_handles_forget(session);
    session->transaction = PG_IDLE;
    session->has_changed_schema = false;
    pg_variables_end_transaction(&session->variables, has_committed);
    return has_committed || (roll_back(session) && !commits);
}

bool pg_transaction_admits(struct pg_session *session, enum pg_verb verb)
{
    return session->transaction != PG_FAILED || verb == PG_COMMIT || verb == PG_ROLLBACK ||
           verb == PG_ROLLBACK_TO || verb == PG_EMPTY ||
           pg_fail(&session->fault, PG_FAILED_TRANSACTION,
                   "the transaction has failed, so statements are refused until ROLLBACK");
}

/* A write that returns rows is never alone, because sending them can still fail. */
bool pg_transaction_enter(struct pg_session *session, const struct pg_portal *portal, bool is_alone)
{
    const struct pg_command *command = &portal->prepared->command;
    const struct statement_info *info = statement_info(portal->handle->statement);

    if (!check_still_open(session))
        return false;
    if (command->verb == PG_SAVEPOINT || command->verb == PG_ROLLBACK_TO)
        return session->transaction >= PG_EXPLICIT ||
               pg_fail(&session->fault, PG_NO_TRANSACTION, "savepoints need a transaction: BEGIN one first");
    if (info->read_only || (command->verb == PG_UPKEEP && info->column_count))
        return true;
    if (strcmp(pg_variable_value(&session->variables, PG_READS_ONLY), "on") == 0)
        return pg_fail(&session->fault, PG_READ_ONLY, "the transaction is READ ONLY, so it cannot write");
    if (session->transaction != PG_IDLE || command->verb == PG_UPKEEP || (is_alone && !info->column_count))
        return true;
    if (!pg_run_sql(session, "BEGIN"))
        return false;
    session->transaction = PG_IMPLICIT;
    return true;
}

void pg_transaction_leave(struct pg_session *session, enum pg_verb verb)
{
    session->has_changed_schema |= verb == PG_DEFINE;
    if (verb == PG_ROLLBACK_TO)
        session->transaction = PG_EXPLICIT;
    if (verb == PG_DEFINE || verb == PG_UPKEEP || (verb == PG_ROLLBACK_TO && session->has_changed_schema))
        pg_handles_forget(session);
}

/* SQLite's transactions are serializable, which meets any level. */
bool pg_transaction_set_modes(struct pg_session *session, struct text modes, enum pg_variable reads_only)
{
    static const char *const without_effect[] = {
        "ISOLATION LEVEL SERIALIZABLE",
        "ISOLATION LEVEL REPEATABLE READ",
        "ISOLATION LEVEL READ COMMITTED",
        "ISOLATION LEVEL READ UNCOMMITTED",
        "NOT DEFERRABLE",
        "DEFERRABLE",
        ",",
    };

    for (size_t before = SIZE_MAX; modes.size < before;) {
        before = modes.size;
        if (pg_take_phrase(&modes, "READ ONLY"))
            pg_variable_store(&session->variables, reads_only, "on", false);
        if (pg_take_phrase(&modes, "READ WRITE"))
            pg_variable_store(&session->variables, reads_only, "off", false);
        for (size_t i = 0; i < COUNT_OF(without_effect); i++)
            pg_take_phrase(&modes, without_effect[i]);
    }
    return pg_expect_end(session, modes);
}

bool pg_transaction_begin(struct pg_session *session, struct text arguments)
{
    bool takes_lock = pg_is_one_of(pg_peek(arguments), "IMMEDIATE EXCLUSIVE");

    pg_take_one_of(&arguments, "DEFERRED IMMEDIATE EXCLUSIVE");
    pg_take_one_of(&arguments, "TRANSACTION WORK");
    if (!pg_transaction_set_modes(session, arguments, PG_READS_ONLY))
        return false;
    if (session->transaction == PG_EXPLICIT)
        pg_write_notice(&session->stream.output, PG_IN_TRANSACTION, "a transaction is open already");
    else if (session->transaction == PG_IDLE &&
             !pg_run_sql(session, takes_lock ? "BEGIN IMMEDIATE" : "BEGIN"))
        return false;
    session->transaction = PG_EXPLICIT;
    return true;
}

bool pg_transaction_end(struct pg_session *session, const struct pg_command *command, const char **tag)
{
    struct text rest = command->arguments;
    bool commits = command->verb == PG_COMMIT && session->transaction != PG_FAILED;

    pg_take_one_of(&rest, "TRANSACTION WORK");
    pg_take_phrase(&rest, "AND NO CHAIN");
    if (pg_is_one_of(pg_peek(rest), "AND PREPARED"))
        return pg_fail(&session->fault, PG_NOT_SUPPORTED,
                       "the proxy does not support chained or prepared transactions: use COMMIT and BEGIN");
    if (!pg_expect_end(session, rest))
        return false;
    if (session->transaction < PG_EXPLICIT)
        pg_write_notice(&session->stream.output, PG_NO_TRANSACTION, "no transaction is open");
    *tag = commits ? "COMMIT" : "ROLLBACK";
    return finish(session, commits);
}

bool pg_transaction_sync(struct pg_session *session)
{
    return session->transaction >= PG_EXPLICIT || finish(session, true);
}

void pg_transaction_abort(struct pg_session *session)
{
    session->undescribed = NULL;
    if (session->transaction >= PG_EXPLICIT)
        session->transaction = PG_FAILED;
    else
        finish(session, false);
}
