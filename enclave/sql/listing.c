#include "sql/listing.h"

#include <string.h>

#include "common/heap.h"

struct source {
    const struct listing *listing;
    void *context;
};

struct table {
    sqlite3_vtab base;
    const struct source *source;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct writer rows;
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
    *cursor = heap_zeroed(sizeof(struct cursor));
    return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    writer_free(&((struct cursor *)base)->rows);
    heap_free(base);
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

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                        sqlite3_value **arguments)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct source *source = ((struct table *)base->pVtab)->source;
    struct ss_error error;

    (void)plan, (void)plan_text, (void)count, (void)arguments;
    writer_rewind(&cursor->rows, 0);
    if (source->listing->list(source->context, &cursor->rows, &error)) {
        sqlite3_free(base->pVtab->zErrMsg);
        base->pVtab->zErrMsg = sqlite3_mprintf("%s", error.message);
        return SQLITE_ERROR;
    }
    cursor->rest = reader_of(cursor->rows.bytes, cursor->rows.size);
    cursor->rowid = 0;
    return cursor->rows.failed ? SQLITE_NOMEM : cursor_next(base);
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

int register_listing(sqlite3 *db, const struct listing *listing, void *context)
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
    *source = (struct source){ listing, context };
    return sqlite3_create_module_v2(db, listing->name, &module, source, heap_free);
}

void list_text(struct writer *rows, const char *text)
{
    write_value(rows, &(struct value){ .type = VALUE_TEXT, .bytes = text, .size = strlen(text) });
}

void list_number(struct writer *rows, int64_t number)
{
    write_value(rows, &(struct value){ .type = VALUE_INTEGER, .integer = number });
}
