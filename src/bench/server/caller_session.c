/* caller_session.c (untrusted): callers of sqlshield and of the baseline, which share a client. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/server/caller.h"
#include "bench/server/plain.h"

struct session_caller {
    struct caller caller;
    struct client *client;
    const char *lookup_sql;
    struct statement *lookup;
};

static ss_status pass_on(const struct session_caller *caller, ss_status status, struct ss_error *error)
{
    if (status)
        *error = *client_error(caller->client);
    return status;
}

static ss_status run(struct caller *base, const char *sql, struct ss_error *error)
{
    struct session_caller *caller = (struct session_caller *)base;

    return pass_on(caller, client_run(caller->client, sql), error);
}

static ss_status load(struct caller *caller, unsigned rows, struct ss_error *error)
{
    char sql[512];

    snprintf(sql, sizeof sql,
             "CREATE TABLE " LOOKUP_TABLE "(k INTEGER PRIMARY KEY, v TEXT);"
             "WITH RECURSIVE n(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n WHERE k < %u) "
             "INSERT INTO " LOOKUP_TABLE " SELECT k, printf('%%0%dd', k) FROM n;"
             "PRAGMA wal_checkpoint(TRUNCATE)",
             rows, VALUE_BYTES);
    return run(caller, sql, error);
}

static ss_status look_up(struct caller *base, uint32_t key, const char **value, struct ss_error *error)
{
    struct session_caller *caller = (struct session_caller *)base;
    const char *sql = caller->lookup_sql;
    const struct value *row = NULL;
    ss_status status =
        caller->lookup ? SS_OK : client_prepare(caller->client, sql, strlen(sql), &caller->lookup, NULL);

    if (!status)
        status =
            statement_execute(caller->lookup, &(struct value){ .type = VALUE_INTEGER, .integer = key }, 1);
    if (!status)
        status = statement_next(caller->lookup, &row);
    *value = row && row->type == VALUE_TEXT ? row->bytes : "";
    return pass_on(caller, status, error);
}

static void hang_up(struct caller *base)
{
    struct session_caller *caller = (struct session_caller *)base;

    statement_close(caller->lookup);
    client_close(caller->client);
    free(caller);
}

static ss_status adopt_client(struct client *client, struct caller **caller, struct ss_error *error)
{
    struct session_caller *made = malloc(sizeof *made);

    if (!made) {
        client_close(client);
        return ss_fail(error, SS_NOMEM, "out of memory");
    }
    *made = (struct session_caller){ .caller = { run, load, look_up, hang_up },
                                     .client = client,
                                     .lookup_sql = "SELECT v FROM " LOOKUP_TABLE " WHERE k = ?" };
    *caller = &made->caller;
    return SS_OK;
}

ss_status caller_open_as(const char *url, const char *identity_path, const char *lookup_sql,
                         struct caller **caller, struct ss_error *error)
{
    struct client *client = NULL;

    if (client_open(url, &(struct client_options){ .login.identity_path = identity_path }, &client, error) ||
        adopt_client(client, caller, error))
        return error->status;
    if (lookup_sql)
        ((struct session_caller *)*caller)->lookup_sql = lookup_sql;
    return SS_OK;
}

ss_status caller_open_sqlshield(const char *url, struct caller **caller, struct ss_error *error)
{
    return caller_open_as(url, NULL, NULL, caller, error);
}

ss_status caller_open_writer(const char *url, struct caller **caller, struct ss_error *error)
{
    return caller_open_as(url, NULL, "UPDATE " LOOKUP_TABLE " SET n = n + 1 WHERE k = ? RETURNING v", caller,
                          error);
}

ss_status caller_open_native(const char *url, struct caller **caller, struct ss_error *error)
{
    struct client *client = NULL;

    return plain_client_open(url, &client, error) ? error->status : adopt_client(client, caller, error);
}

ss_status caller_count_transitions(struct caller *base, uint64_t *count, struct ss_error *error)
{
    static const char sql[] = "SELECT sum(value) FROM sqlshield_stats WHERE name IN ('ecalls', 'ocalls')";
    struct session_caller *caller = (struct session_caller *)base;
    struct statement *statement = NULL;
    const struct value *row = NULL;
    ss_status status = client_prepare(caller->client, sql, strlen(sql), &statement, NULL);

    if (!status && !(status = statement_execute(statement, NULL, 0)))
        status = statement_next(statement, &row);
    *count = row ? (uint64_t)row->integer : 0;
    pass_on(caller, status, error);
    statement_close(statement);
    return status;
}
