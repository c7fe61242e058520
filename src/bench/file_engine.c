#include "bench/file_engine.h"

#include <string.h>

static void note_native(struct file_engine *engine, int code)
{
    if (code && !engine->status)
        engine->status = ss_fail(engine->error, SS_SQL, "native failed: %s", sqlite3_errmsg(engine->native));
}

static void note_client(struct file_engine *engine, ss_status status)
{
    if (status && !engine->status) {
        *engine->error = *client_error(engine->client);
        engine->status = status;
    }
}

struct file_engine file_engine_open(bool native, const char *path, struct ss_error *error)
{
    struct file_engine engine = { .error = error };

    if (native)
        note_native(&engine, sqlite3_open(path, &engine.native));
    else
        engine.status = client_open(path, &(struct client_options){ .creates = true }, &engine.client, error);
    return engine;
}

ss_status file_engine_close(struct file_engine *engine)
{
    if (engine->client)
        note_client(engine, client_close_database(engine->client));
    client_close(engine->client);
    note_native(engine, sqlite3_close(engine->native));
    return engine->status;
}

void file_engine_run(struct file_engine *engine, const char *sql)
{
    if (engine->status)
        return;
    if (engine->native)
        note_native(engine, sqlite3_exec(engine->native, sql, NULL, NULL, NULL));
    else
        note_client(engine, client_run(engine->client, sql));
}

static int64_t each_on_native(struct file_engine *engine, const char *sql, int64_t first, int64_t last)
{
    sqlite3_stmt *statement = NULL;
    int64_t sum = 0;
    int code = sqlite3_prepare_v2(engine->native, sql, -1, &statement, NULL);

    for (int64_t number = first; number <= last && !code; number++) {
        sqlite3_bind_int64(statement, 1, number);
        while (sqlite3_step(statement) == SQLITE_ROW)
            sum += sqlite3_column_int64(statement, 0);
        code = sqlite3_reset(statement);
    }
    note_native(engine, code);
    sqlite3_finalize(statement);
    return sum;
}

static int64_t each_on_client(struct file_engine *engine, const char *sql, int64_t first, int64_t last)
{
    struct statement *statement = NULL;
    const struct value *row = NULL;
    int64_t sum = 0;
    ss_status status = client_prepare(engine->client, sql, strlen(sql), &statement, NULL);

    for (int64_t number = first; number <= last && !status; number++) {
        status = statement_execute(statement, &(struct value){ .type = VALUE_INTEGER, .integer = number }, 1);
        while (!status && !(status = statement_next(statement, &row)) && row)
            sum += row->type == VALUE_INTEGER ? row->integer : 0;
    }
    note_client(engine, status);
    note_client(engine, statement_close(statement));
    return sum;
}

int64_t file_engine_each(struct file_engine *engine, const char *sql, int64_t first, int64_t last)
{
    return engine->status ? 0 : (engine->native ? each_on_native : each_on_client)(engine, sql, first, last);
}
