/* kv_table.c (trusted): a scan holds the entries of one moment, and opens a value only if it is asked for. */
#include "sql/kv_table.h"

#include <string.h>

#include "policy/compiler.h"

enum {
    COLUMN_KEY,
    COLUMN_VALUE,
    COLUMN_SIZE
};

struct table {
    sqlite3_vtab base;
    struct connection *connection;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct kv_entry **list, **row; /* the list ends with NULL */
    struct kv_entry *list_of_one[2];
};

ss_status open_kv_value(struct connection *connection, struct kv_entry *entry, uint8_t *value,
                        struct ss_error *error)
{
    const struct database *database = connection->vfs.database;
    ss_status status = kv_read_value(database->kv, &connection->kv_tools, entry, value);

    if (status != SS_VIOLATION)
        return status ? explain_no_heap(error) : SS_OK;
    database_log(database, EVENT_BAD_PAYLOAD);

    /* A member may have come by a view that hides the key. */
    struct kv_key key =
        connection->policy.session.role == ROLE_MEMBER ? (struct kv_key){ "a key", 5 } : kv_key_of(entry);
    return ss_fail(error, SS_VIOLATION,
                   "integrity violation: the value of %.*s in " KV_TABLE " does not fit its tag. Suspect the "
                   "server's host, or whoever put it; then put it again, or delete it",
                   (int)key.size, key.bytes);
}

static struct connection *connection_at(const sqlite3_vtab_cursor *base)
{
    return ((const struct table *)base->pVtab)->connection;
}

static int table_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                         sqlite3_vtab **vtab, char **error)
{
    int code = sqlite3_declare_vtab(
        db, "CREATE TABLE x(key TEXT PRIMARY KEY, value BLOB, size INTEGER) WITHOUT ROWID");
    struct table *table = code ? NULL : sqlite3_malloc64(sizeof *table);

    (void)count, (void)arguments, (void)error;
    if (!table)
        return code ? code : SQLITE_NOMEM;
    *table = (struct table){ .connection = connection };
    *vtab = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *vtab)
{
    sqlite3_free(vtab);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *vtab, sqlite3_index_info *plan)
{
    (void)vtab;
    plan->estimatedCost = 1e6;
    plan->estimatedRows = 1000000;
    for (int i = 0; i < plan->nConstraint; i++) {
        if (plan->aConstraint[i].iColumn == COLUMN_KEY && is_plain_equality(plan, i, false)) {
            plan->aConstraintUsage[i].argvIndex = 1;
            plan->estimatedCost = 1;
            plan->estimatedRows = 1;
            break;
        }
    }
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base)
{
    struct cursor *cursor = sqlite3_malloc64(sizeof *cursor);

    (void)vtab;
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct cursor){ .list = cursor->list_of_one, .row = cursor->list_of_one };
    *base = &cursor->base;
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    kv_release(connection_at(base)->vfs.database->kv, *((struct cursor *)base)->row++);
    return SQLITE_OK;
}

static void let_go(struct cursor *cursor)
{
    while (*cursor->row)
        cursor_next(&cursor->base);
    if (cursor->list != cursor->list_of_one)
        sqlite3_free(cursor->list);
    cursor->list = cursor->row = cursor->list_of_one;
    *cursor->row = NULL;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    let_go((struct cursor *)base);
    sqlite3_free(base);
    return SQLITE_OK;
}

/* A number may equal '5', '05' and '5.0', so that takes a scan. */
static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                        sqlite3_value **arguments)
{
    struct cursor *cursor = (struct cursor *)base;
    struct kv *kv = connection_at(base)->vfs.database->kv;
    int type = count ? sqlite3_value_type(*arguments) : SQLITE_INTEGER;

    (void)plan, (void)plan_text;
    let_go(cursor);
    if (!kv || type == SQLITE_NULL || type == SQLITE_BLOB)
        return SQLITE_OK;
    if (type == SQLITE_TEXT) {
        struct kv_key key = { (const char *)sqlite3_value_text(*arguments), 0 };

        key.size = (size_t)sqlite3_value_bytes(*arguments);
        *cursor->row = key.bytes ? kv_find(kv, key) : NULL;
        return key.bytes ? SQLITE_OK : SQLITE_NOMEM;
    }

    struct kv_entry **list = kv_list(kv, sqlite3_malloc64);
    if (list)
        cursor->list = cursor->row = list;
    return list ? SQLITE_OK : SQLITE_NOMEM;
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
    return !*((struct cursor *)base)->row;
}

/* The session finds the cause where the VFS would have left it. An I/O error would end the transaction. */
static int give_value(struct connection *connection, struct kv_entry *entry, sqlite3_context *context)
{
    uint8_t *value = sqlite3_malloc64(entry->size + 1U);

    if (!value)
        return SQLITE_NOMEM;
    if (open_kv_value(connection, entry, value, &connection->vfs.failure)) {
        sqlite3_free(value);
        return connection->vfs.failure.status == SS_VIOLATION ? SQLITE_CORRUPT_VTAB : SQLITE_NOMEM;
    }
    sqlite3_result_blob64(context, value, entry->size, sqlite3_free);
    return SQLITE_OK;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    struct kv_entry *entry = *((struct cursor *)base)->row;

    if (column == COLUMN_VALUE)
        return give_value(connection_at(base), entry, context);
    if (column == COLUMN_SIZE)
        sqlite3_result_int64(context, entry->size);
    else /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        sqlite3_result_text(context, kv_key_of(entry).bytes, entry->key_size, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

int register_kv_table(struct connection *connection)
{
    static const sqlite3_module module = {
        .xConnect = table_connect,
        .xBestIndex = table_plan,
        .xDisconnect = table_disconnect,
        .xOpen = cursor_open,
        .xClose = cursor_close,
        .xFilter = cursor_start,
        .xNext = cursor_next,
        .xEof = cursor_at_end,
        .xColumn = cursor_column,
    };

    return sqlite3_create_module(connection->db, KV_TABLE, &module, connection);
}
