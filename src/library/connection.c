/* connection.c (untrusted): the library's connections, their errors and their state. */
#include <stdlib.h>
#include <string.h>

#include "library/library.h"

_Static_assert((int)SQLSHIELD_SQL == SS_SQL && (int)SQLSHIELD_INVALID == SS_INVALID &&
                   (int)SQLSHIELD_NO_MEMORY == SS_NOMEM && (int)SQLSHIELD_BUSY == SS_BUSY &&
                   (int)SQLSHIELD_IO == SS_HOST && (int)SQLSHIELD_CANCELLED == SS_CANCELLED &&
                   (int)SQLSHIELD_VIOLATION == SS_VIOLATION && (int)SQLSHIELD_REFUSED == SS_REFUSED,
               "the statuses of the wire keep their numbers");

const char *sqlshield_version(void)
{
    return SQLSHIELD_VERSION;
}

/* A pipeline's results that came before the loss keep their own status. */
sqlshield_status public_status(const struct client *client, ss_status status)
{
    if (!status || !client_is_lost(client) || status != client->loss.status ||
        strcmp(client->error.message, client->loss.message) != 0)
        return (sqlshield_status)status;
    if (client_outcome_is_unknown(client))
        return SQLSHIELD_UNKNOWN_OUTCOME;
    return status == SS_VIOLATION ? SQLSHIELD_VIOLATION : SQLSHIELD_LOST;
}

sqlshield_status refuse_call(struct client *client, const char *message)
{
    ss_fail(&client->error, SS_INVALID, "%s", message);
    return SQLSHIELD_INVALID;
}

sqlshield_status check_connection(const sqlshield *connection)
{
    return !connection                         ? SQLSHIELD_INVALID
           : client_server(connection->client) ? SQLSHIELD_OK
                                               : SQLSHIELD_LOST;
}

static ss_status log_in(struct client *client, const char *target, const sqlshield_options *options)
{
    const struct login login = { .user = options->texts[SQLSHIELD_OPTION_USER],
                                 .password = options->texts[SQLSHIELD_OPTION_PASSWORD],
                                 .identity_path = options->texts[SQLSHIELD_OPTION_IDENTITY],
                                 .server_key = options->texts[SQLSHIELD_OPTION_SERVER_KEY],
                                 .policy_path = options->texts[SQLSHIELD_OPTION_POLICY],
                                 .time_limit = options->time_limit };
    struct credential credential = credential_of(&login);
    struct url url;

    if (!target || !is_url(target))
        return ss_fail(
            &client->error, SS_INVALID,
            "the library takes a server's URL, such as tcp://HOST:PORT: run `sqlshield serve` on a file");
    if (url_parse(target, &url, &client->error))
        return client->error.status;
    return client_log_in(client, &url, options->is_read_only ? PURPOSE_READ : PURPOSE_WRITE, &login,
                         &credential);
}

sqlshield_status sqlshield_connect(const char *url, const sqlshield_options *options, sqlshield **connection)
{
    static const sqlshield_options defaults;

    if (!connection)
        return SQLSHIELD_INVALID;
    if ((*connection = calloc(1, sizeof **connection)) && ((*connection)->client = client_new()))
        return (sqlshield_status)log_in((*connection)->client, url, options ? options : &defaults);
    free(*connection);
    *connection = NULL;
    return SQLSHIELD_NO_MEMORY;
}

void sqlshield_close(sqlshield *connection)
{
    if (!connection)
        return;
    for (sqlshield_statement *statement = LIST_FIRST(&connection->statements), *next; statement;
         statement = next) {
        next = LIST_NEXT(statement, siblings);
        sqlshield_finalize(statement);
    }
    client_close(connection->client);
    free(connection);
}

const char *sqlshield_error_message(const sqlshield *connection)
{
    return connection ? client_error(connection->client)->message : "out of memory";
}

int sqlshield_error_code(const sqlshield *connection)
{
    return connection ? client_error(connection->client)->sqlite_code : 0;
}

int sqlshield_error_offset(const sqlshield *connection)
{
    return connection && client_error(connection->client)->status ? client_error(connection->client)->offset
                                                                  : -1;
}

const char *sqlshield_take_notice(sqlshield *connection)
{
    return connection ? client_take_notice(connection->client) : NULL;
}

int sqlshield_is_connected(const sqlshield *connection)
{
    return !check_connection(connection) && !client_is_lost(connection->client);
}

int sqlshield_in_transaction(const sqlshield *connection)
{
    return sqlshield_is_connected(connection) && client_state(connection->client)->in_transaction;
}

int64_t sqlshield_changes(const sqlshield *connection)
{
    return connection ? client_state(connection->client)->changes : 0;
}

int64_t sqlshield_last_insert_rowid(const sqlshield *connection)
{
    return connection ? client_state(connection->client)->last_insert_rowid : 0;
}

void sqlshield_cancel(sqlshield *connection)
{
    if (!check_connection(connection))
        client_cancel(connection->client);
}

sqlshield_status sqlshield_exec(sqlshield *connection, const char *sql)
{
    if (check_connection(connection))
        return check_connection(connection);
    if (!sql)
        return refuse_call(connection->client, "the SQL is NULL");
    return public_status(connection->client, client_run(connection->client, sql));
}

sqlshield_status sqlshield_flush(sqlshield *connection)
{
    if (check_connection(connection))
        return check_connection(connection);
    return public_status(connection->client, client_flush(connection->client));
}

size_t sqlshield_pending(const sqlshield *connection)
{
    return connection ? client_results_pending(connection->client) : 0;
}
