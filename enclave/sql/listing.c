#include "sql/listing.h"

#include <string.h>

#include "common/heap.h"
#include "sql/connection.h"

struct source {
    const struct listing *listing;
    void *context;
    bool is_public;
};

struct table {
    sqlite3_vtab base;
    const struct source *source;
};

/* A statement can have thousands, so they and their rows are in SQLite's memory, which sessions pay for. */
struct cursor {
    sqlite3_vtab_cursor base;
    void *rows;
    struct reader rest;
    struct value row[LISTING_COLUMNS_MAX];
    sqlite3_int64 rowid;
};

static int table_connect(sqlite3 *db, void *source, int count, const char *const *arguments,
                         sqlite3_vtab **vtab, char **error)
{
    int code = sqlite3_declare_vtab(db, ((const struct source *)source)->listing->schema);
    struct table *table = code ? NULL : heap_zeroed(sizeof *table);

    (void)count, (void)arguments, (void)error;
    if (!table)
        return code ? code : SQLITE_NOMEM;
    table->source = source;
    if (!table->source->is_public)
        sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
    *vtab = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *vtab)
{
    heap_free(vtab);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *vtab, sqlite3_index_info *plan)
{
    (void)vtab;
    plan->estimatedCost = 100;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor)
{
    (void)vtab;
    if (!(*cursor = sqlite3_malloc64(sizeof(struct cursor))))
        return SQLITE_NOMEM;
    memset(*cursor, 0, sizeof(struct cursor));
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    sqlite3_free(((struct cursor *)base)->rows);
    sqlite3_free(base);
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;

    for (unsigned i = 0; i < ((struct table *)base->pVtab)->source->listing->column_count; i++)
        cursor->row[i] = read_value(&cursor->rest);
    cursor->rowid++;
    return SQLITE_OK;
}

static int keep_rows(struct cursor *cursor, const struct writer *rows)
{
    sqlite3_free(cursor->rows);
    if (!(cursor->rows = rows->failed ? NULL : sqlite3_malloc64(rows->size + 1)))
        return SQLITE_NOMEM;
    if (rows->size)
        memcpy(cursor->rows, rows->bytes, rows->size);
    cursor->rest = reader_of(cursor->rows, rows->size);
    cursor->rowid = 0;
    return cursor_next(&cursor->base);
}

/* SQLite takes the statement with which a full-text table reads its `content` for a direct one. */
static ss_status list_rows(const struct source *source, struct writer *rows, struct ss_error *error)
{
    if (!source->is_public && statement_depth > 1)
        return ss_fail(error, SS_SQL,
                       "%s cannot be read through another table or a function: query it directly",
                       source->listing->name);
    return source->listing->list(source->context, rows, error);
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                        sqlite3_value **arguments)
{
    struct writer rows = { 0 };
    struct ss_error error;
    int code = SQLITE_ERROR;

    (void)plan, (void)plan_text, (void)count, (void)arguments;
    if (list_rows(((struct table *)base->pVtab)->source, &rows, &error)) {
        sqlite3_free(base->pVtab->zErrMsg);
        base->pVtab->zErrMsg = sqlite3_mprintf("%s", error.message);
    } else {
        code = keep_rows((struct cursor *)base, &rows);
    }
    writer_free(&rows);
    return code;
}

static int cursor_at_end(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->rest.failed;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct value *value = &((struct cursor *)base)->row[column];

    if (value->type == VALUE_INTEGER)
        sqlite3_result_int64(context, value->integer);
    else if (value->type == VALUE_TEXT) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        sqlite3_result_text64(context, value->bytes, value->size, SQLITE_TRANSIENT, SQLITE_UTF8);
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = ((struct cursor *)base)->rowid;
    return SQLITE_OK;
}

static int register_source(sqlite3 *db, struct source wanted)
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
        .xRowid = cursor_rowid,
    };
    struct source *source = heap_zeroed(sizeof *source);

    if (!source)
        return SQLITE_NOMEM;
    *source = wanted;
    return sqlite3_create_module_v2(db, wanted.listing->name, &module, source, heap_free);
}

int register_listing(sqlite3 *db, const struct listing *listing, void *context)
{
    return register_source(db, (struct source){ listing, context, .is_public = false });
}

int register_public_listing(sqlite3 *db, const struct listing *listing, void *context)
{
    return register_source(db, (struct source){ listing, context, .is_public = true });
}

void list_text(struct writer *rows, const char *text)
{
    write_value(rows, &(struct value){ .type = VALUE_TEXT, .bytes = text, .size = strlen(text) });
}

void list_number(struct writer *rows, int64_t number)
{
    write_value(rows, &(struct value){ .type = VALUE_INTEGER, .integer = number });
}
