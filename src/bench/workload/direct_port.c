/* direct_port.c: a port in the same process, or the same enclave, as its SQLite. */
#include "bench/workload/port.h"

int bind_value(sqlite3_stmt *statement, int index, struct value value)
{
    switch (value.type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT:
        return sqlite3_bind_text64(statement, index, value.bytes, value.size, SQLITE_STATIC, SQLITE_UTF8);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.bytes, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct value column_value(sqlite3_stmt *statement, int index)
{
    int type = sqlite3_column_type(statement, index);

    if (type == SQLITE_NULL)
        return (struct value){ .type = VALUE_NULL };
    if (type == SQLITE_INTEGER)
        return (struct value){ .type = VALUE_INTEGER, .integer = sqlite3_column_int64(statement, index) };
    if (type == SQLITE_FLOAT)
        return (struct value){ .type = VALUE_REAL, .real = sqlite3_column_double(statement, index) };

    struct value value = { .type = type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB,
                           .bytes = sqlite3_column_blob(statement, index) };

    value.size = (size_t)sqlite3_column_bytes(statement, index);
    return value;
}

static void note(struct direct_port *direct, int code)
{
    if (code)
        ss_fail(&direct->port.error, SS_SQL, "%s", sqlite3_errmsg(direct->db));
}

static void prepare(struct port *port, size_t index, const char *sql, const struct value *values,
                    size_t count)
{
    struct direct_port *direct = (struct direct_port *)port;

    (void)values, (void)count;
    note(direct, sqlite3_prepare_v2(direct->db, sql, -1, &direct->statements[index], NULL));
}

static void send_now(struct port *port, size_t index, const struct value *values, size_t count,
                     struct found *found)
{
    struct direct_port *direct = (struct direct_port *)port;
    sqlite3_stmt *statement = direct->statements[index];
    int code = SQLITE_OK;

    for (size_t i = 0; i < count && !code; i++)
        code = bind_value(statement, (int)i + 1, values[i]);
    while (!code && sqlite3_step(statement) == SQLITE_ROW)
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            struct value value = column_value(statement, column);

            found_add(found, (size_t)column, &value);
        }
    note(direct, code ? code : sqlite3_reset(statement));
}

static void sync_nothing(struct port *port)
{
    (void)port;
}

static void finalize_all(struct port *port)
{
    while (port->statement_count)
        sqlite3_finalize(((struct direct_port *)port)->statements[--port->statement_count]);
}

void direct_port_open(struct direct_port *direct, sqlite3 *db)
{
    *direct = (struct direct_port){
        .port = { .send = send_now, .prepare = prepare, .sync = sync_nothing, .close = finalize_all },
        .db = db
    };
}
