#include "support/sql.h"

#include <stdio.h>

struct client *open_client(const struct vme_mode *mode, uint64_t warm_size)
{
    struct client_options options = { .vme_mode = mode, .warm_size = warm_size, .heap_size = TEST_HEAP_SIZE };
    struct client *client = NULL;
    struct ss_error error;

    if (client_open(":memory:", &options, &client, &error))
        fail_msg("%s", error.message);
    return client;
}

struct statement *prepare(struct client *client, const char *sql)
{
    struct statement *statement = NULL;

    if (client_prepare(client, sql, strlen(sql), &statement, NULL))
        fail_msg("%s: %s", sql, client_error(client)->message);
    return statement;
}

int64_t query_number(struct client *client, const char *sql)
{
    struct statement *statement = prepare(client, sql);
    const struct value *row = NULL;

    if (statement_execute(statement, NULL, 0) || statement_next(statement, &row))
        fail_msg("%s: %s", sql, client_error(client)->message);
    assert_true(row && row[0].type == VALUE_INTEGER);

    int64_t number = row ? row[0].integer : 0;
    statement_close(statement);
    return number;
}

int64_t query_stat(struct client *client, const char *name)
{
    char sql[128];

    snprintf(sql, sizeof sql, "SELECT value FROM sqlshield_stats WHERE name = '%s'", name);
    return query_number(client, sql);
}
