/* stats.c (trusted): the sqlshield_stats table. A scan shows one moment; docs/sql.md explains each row. */
#include <string.h>

#include "platform/backend.h"
#include "platform/epc.h"
#include "platform/heap.h"
#include "platform/untrusted.h"
#include "sql/functions.h"

enum {
    STATS_MAX = 32
};

#define UNKNOWN UINT64_MAX

struct stat_row {
    const char *name;
    uint64_t number;
    const char *text; /* in place of the number */
};

struct stats_table {
    sqlite3_vtab base;
    struct vme *vme;
};

struct stats_cursor {
    sqlite3_vtab_cursor base;
    struct stat_row rows[STATS_MAX];
    size_t count, position;
};

static size_t take_stats(struct vme *engine, struct stat_row *rows)
{
    struct vme_stats vme = vme_stats(engine);
    struct heap_usage heap = heap_usage();
    struct enclave_facts enclave = enclave_facts();
    const struct stat_row stats[] = {
        { "backend", .text = enclave.backend },
        { "vme_mode", .text = vme.mode.name },
        { "warm_size_bytes", .number = vme.warm_size },
        { "warm_bytes", .number = vme.warm_bytes },
        { "warm_footprint_bytes", .number = vme.warm_footprint },
        { "warm_hits", .number = vme.counters.warm_hits },
        { "warm_misses", .number = vme.counters.warm_misses },
        { "evictions", .number = vme.counters.evictions },
        { "pinned_pages", .number = vme.pinned_pages },
        { "pages_sealed", .number = vme.counters.pages_sealed },
        { "pages_unsealed", .number = vme.counters.pages_unsealed },
        { "cold_bytes", .number = vme.cold_bytes },
        { "heap_bytes", .number = heap.bytes },
        { "heap_peak_bytes", .number = heap.peak_bytes },
        { "heap_limit_bytes", .number = heap.limit_bytes },
        { "code_bytes", .number = enclave.code_bytes ? enclave.code_bytes : UNKNOWN },
        { "epc_bytes", .number = epc_size() ? epc_size() : UNKNOWN },
        { "ecalls", .number = transitions().ecalls },
        { "ocalls", .number = transitions().ocalls },
    };

    _Static_assert(COUNT_OF(stats) <= STATS_MAX, "the cursor holds every row");
    memcpy(rows, stats, sizeof stats);
    return COUNT_OF(stats);
}

static int stats_connect(sqlite3 *db, void *vme, int count, const char *const *arguments, sqlite3_vtab **vtab,
                         char **error)
{
    int code = sqlite3_declare_vtab(db, "CREATE TABLE x(name TEXT, value)");
    struct stats_table *table = code ? NULL : heap_zeroed(sizeof *table);

    (void)count, (void)arguments, (void)error;
    if (!table)
        return code ? code : SQLITE_NOMEM;
    table->vme = vme;
    *vtab = &table->base;
    return SQLITE_OK;
}

static int stats_disconnect(sqlite3_vtab *vtab)
{
    heap_free(vtab);
    return SQLITE_OK;
}

static int stats_plan(sqlite3_vtab *vtab, sqlite3_index_info *plan)
{
    (void)vtab;
    plan->estimatedCost = STATS_MAX;
    return SQLITE_OK;
}

static int stats_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor)
{
    (void)vtab;
    *cursor = heap_zeroed(sizeof(struct stats_cursor));
    return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int stats_close(sqlite3_vtab_cursor *cursor)
{
    heap_free(cursor);
    return SQLITE_OK;
}

static int stats_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                       sqlite3_value **arguments)
{
    struct stats_cursor *cursor = (struct stats_cursor *)base;

    (void)plan, (void)plan_text, (void)count, (void)arguments;
    cursor->count = take_stats(((struct stats_table *)base->pVtab)->vme, cursor->rows);
    cursor->position = 0;
    return SQLITE_OK;
}

static int stats_next(sqlite3_vtab_cursor *base)
{
    ((struct stats_cursor *)base)->position++;
    return SQLITE_OK;
}

static int stats_at_end(sqlite3_vtab_cursor *base)
{
    const struct stats_cursor *cursor = (struct stats_cursor *)base;

    return cursor->position >= cursor->count;
}

static int stats_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const struct stats_cursor *cursor = (struct stats_cursor *)base;
    const struct stat_row *row = &cursor->rows[cursor->position];

    if (column == 0 || row->text)
        sqlite3_result_text(context, column == 0 ? row->name : row->text, -1, SQLITE_STATIC);
    else if (row->number != UNKNOWN)
        sqlite3_result_int64(context, (sqlite3_int64)row->number);
    return SQLITE_OK;
}

static int stats_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct stats_cursor *)base)->position + 1;
    return SQLITE_OK;
}

int register_stats(sqlite3 *db, struct vme *vme)
{
    static const sqlite3_module module = {
        .xConnect = stats_connect,
        .xBestIndex = stats_plan,
        .xDisconnect = stats_disconnect,
        .xOpen = stats_open,
        .xClose = stats_close,
        .xFilter = stats_start,
        .xNext = stats_next,
        .xEof = stats_at_end,
        .xColumn = stats_column,
        .xRowid = stats_rowid,
    };

    return sqlite3_create_module(db, "sqlshield_stats", &module, vme);
}
