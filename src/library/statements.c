/* statements.c (untrusted): the library's statements, executed alone, in batches and in pipelines. */
#include <stdlib.h>
#include <string.h>

#include "library/library.h"

static sqlshield_status outcome(const sqlshield_statement *statement, ss_status status)
{
    return public_status(statement->prepared->client, status);
}

static void free_handle(sqlshield_statement *statement, size_t parameter_count)
{
    for (size_t i = 0; statement->copies && i < parameter_count; i++)
        writer_free(&statement->copies[i]);
    free(statement->copies);
    free(statement->parameters);
    free(statement);
}

static ss_status make_handle(sqlshield *connection, struct statement *prepared,
                             sqlshield_statement **statement)
{
    size_t count = prepared->info.parameter_count;
    sqlshield_statement *made = calloc(1, sizeof *made);

    if (!made)
        return client_out_of_memory(connection->client);
    made->parameters = calloc(count + 1, sizeof *made->parameters);
    made->copies = calloc(count + 1, sizeof *made->copies);
    if (!made->parameters || !made->copies) {
        free_handle(made, 0);
        return client_out_of_memory(connection->client);
    }
    made->connection = connection;
    made->prepared = prepared;
    prepared->handle = *statement = made;
    LIST_INSERT_HEAD(&connection->statements, made, siblings);
    return SS_OK;
}

/* Only the server can tell a comment from SQL. */
static ss_status check_sole(struct client *client, const struct statement *first, const char *rest)
{
    struct statement *second = NULL;

    if (!first)
        return ss_fail(&client->error, SS_INVALID, "the SQL holds no statement");
    if (!rest[strspn(rest, " \t\r\n;")] ||
        (!client_prepare(client, rest, strlen(rest), &second, NULL) && !second))
        return SS_OK;
    statement_close(second);
    if (client_is_lost(client))
        return client->error.status;
    return ss_fail(&client->error, SS_INVALID,
                   "the SQL holds more than one statement: prepare each by itself");
}

sqlshield_status sqlshield_prepare(sqlshield *connection, const char *sql, sqlshield_statement **statement,
                                   const char **rest)
{
    struct statement *prepared = NULL;
    size_t used = 0;

    if (statement)
        *statement = NULL;
    if (check_connection(connection))
        return check_connection(connection);
    if (!sql || !statement)
        return refuse_call(connection->client, "the SQL or the place for its statement is NULL");

    ss_status status = client_prepare(connection->client, sql, strlen(sql), &prepared, &used);

    if (rest)
        *rest = sql + used;
    else if (!status)
        status = check_sole(connection->client, prepared, sql + used);
    if (!status && prepared)
        status = make_handle(connection, prepared, statement);
    if (status)
        statement_close(prepared);
    return public_status(connection->client, status);
}

/* Here and not in statement_close, because other statements' handles must learn that their rows have moved.
 */
static sqlshield_status drop_results(const sqlshield_statement *statement)
{
    struct client *client = statement->prepared->client;
    sqlshield_status first = SQLSHIELD_OK;
    struct ss_error cause = client->error;

    while (statement->prepared->pending) {
        sqlshield_status status = sqlshield_receive(statement->connection, NULL);

        if (status && !first) {
            first = status;
            cause = client->error;
        }
    }
    client->error = cause;
    return first;
}

sqlshield_status sqlshield_finalize(sqlshield_statement *statement)
{
    if (!statement)
        return SQLSHIELD_OK;

    struct statement *prepared = statement->prepared;
    struct client *client = prepared->client;
    sqlshield_status dropped = drop_results(statement);

    LIST_REMOVE(statement, siblings);
    free_handle(statement, prepared->info.parameter_count);

    ss_status status = statement_close(prepared);

    return status ? public_status(client, status) : dropped;
}

/* After any call that has replaced or dropped the statement's rows. */
static sqlshield_status moved(sqlshield_statement *statement, ss_status status, bool to_result)
{
    statement->row = NULL;
    statement->has_result = to_result && !status;
    return outcome(statement, status);
}

sqlshield_status sqlshield_execute(sqlshield_statement *statement)
{
    if (!statement)
        return SQLSHIELD_INVALID;
    return moved(statement,
                 statement_execute(statement->prepared, statement->parameters,
                                   statement->prepared->info.parameter_count),
                 true);
}

sqlshield_status sqlshield_step(sqlshield_statement *statement)
{
    if (!statement)
        return SQLSHIELD_INVALID;
    if (!statement->has_result)
        return refuse_call(statement->prepared->client,
                           "the statement has no result to step through: call sqlshield_execute first");

    ss_status status = statement_next(statement->prepared, &statement->row);

    statement->has_result = statement->row;
    return status ? outcome(statement, status) : statement->row ? SQLSHIELD_ROW : SQLSHIELD_DONE;
}

sqlshield_status sqlshield_reset(sqlshield_statement *statement)
{
    return statement ? moved(statement, statement_reset(statement->prepared), false) : SQLSHIELD_INVALID;
}

sqlshield_status sqlshield_batch_add(sqlshield_statement *statement)
{
    if (!statement)
        return SQLSHIELD_INVALID;
    return outcome(statement, statement_queue(statement->prepared, statement->parameters));
}

sqlshield_status sqlshield_batch_run(sqlshield_statement *statement, size_t *done)
{
    size_t succeeded = 0;
    sqlshield_status status = SQLSHIELD_INVALID;

    if (statement) {
        status = moved(statement, statement_run_batch(statement->prepared, &succeeded), false);
        statement_clear_queue(statement->prepared);
    }
    if (done)
        *done = succeeded;
    return status;
}

sqlshield_status sqlshield_send(sqlshield_statement *statement, unsigned flags)
{
    if (!statement)
        return SQLSHIELD_INVALID;

    struct statement *prepared = statement->prepared;

    if (flags & ~SQLSHIELD_CHAINED) {
        prepared->client->pipeline.is_chain_broken = true;
        return refuse_call(prepared->client, "this release of the library does not know those flags");
    }
    return moved(statement,
                 statement_send(prepared, statement->parameters, prepared->info.parameter_count, flags),
                 false);
}

sqlshield_status sqlshield_receive(sqlshield *connection, sqlshield_statement **statement)
{
    struct statement *received = NULL;

    if (statement)
        *statement = NULL;
    if (check_connection(connection))
        return check_connection(connection);

    ss_status status = client_receive(connection->client, &received);

    if (!received)
        return (sqlshield_status)status;
    if (statement)
        *statement = received->handle;
    return moved(received->handle, status, true);
}
