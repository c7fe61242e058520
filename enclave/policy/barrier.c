#include "policy/barrier.h"

#include <string.h>

#include "policy/compiler.h"

#define GRANTED_SCHEMA                                                                                       \
    "SELECT type, name, tbl_name, 0, iif(type = 'view', NULL, sql) FROM main.sqlite_schema WHERE type != "   \
    "'trigger' AND "                                                                                         \
    "tbl_name COLLATE NOCASE IN (SELECT object FROM main.sqlshield_grants WHERE privilege != 'EXECUTE')"

enum {
    FILTERED_COLUMNS_MAX = 31 /* a plan's number has a bit for each */
};

struct barrier {
    sqlite3_vtab base;
    sqlite3 *db;
    struct actor definer;
    char *view, *source;
    unsigned filtered_columns, numeric_columns;
    sqlite3_stmt *spare; /* from the last cursor, for the next */
    unsigned spare_filters;
};

struct barrier_cursor {
    sqlite3_vtab_cursor base;
    sqlite3_stmt *rows;
    unsigned filters;
    sqlite3_int64 rowid;
};

static int barrier_disconnect(sqlite3_vtab *vtab)
{
    struct barrier *barrier = (struct barrier *)vtab;

    sqlite3_finalize(barrier->spare);
    sqlite3_free(barrier->view);
    sqlite3_free(barrier->source);
    sqlite3_free(barrier);
    return SQLITE_OK;
}

/* It numbers the columns, so that a filter needs no name. */
static char *source_of(const struct barrier_plan *plan)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);

    for (int i = 0; i < plan->column_count; i++)
        sqlite3_str_appendf(sql, "%sc%d", i ? ", " : "WITH source(", i);
    sqlite3_str_appendf(sql, plan->view ? ") AS (SELECT * FROM main.\"%w\"" : ") AS (" GRANTED_SCHEMA,
                        plan->view);
    sqlite3_str_appendall(sql, ") SELECT * FROM source WHERE 1");
    return sqlite3_str_finish(sql);
}

static int barrier_connect(sqlite3 *db, void *context, int count, const char *const *arguments,
                           sqlite3_vtab **vtab, char **error)
{
    const struct barrier_plan *plan = context;
    struct barrier *barrier = sqlite3_malloc64(sizeof *barrier);

    (void)count, (void)arguments, (void)error;
    if (!barrier)
        return SQLITE_NOMEM;
    *barrier = (struct barrier){ .db = db,
                                 .definer = plan->view ? plan->definer : (struct actor){ .holds_key = true },
                                 .view = sqlite3_mprintf("%s", plan->view ? plan->view : "sqlite_schema"),
                                 .source = source_of(plan),
                                 .filtered_columns = plan->filters ? (1U << FILTERED_COLUMNS_MAX) - 1 : 0 };

    int code = barrier->view && barrier->source ? sqlite3_declare_vtab(db, plan->declaration) : SQLITE_NOMEM;
    if (code)
        barrier_disconnect(&barrier->base);
    else
        *vtab = &barrier->base;
    return code;
}

/* A column without an affinity takes that of what it is compared with, which a bound value does not have. */
void barrier_describe(sqlite3_vtab *vtab, int column, bool has_affinity, bool is_numeric)
{
    struct barrier *barrier = (struct barrier *)vtab;
    unsigned bit = column < FILTERED_COLUMNS_MAX ? 1U << column : 0;

    barrier->filtered_columns &= has_affinity ? ~0U : ~bit;
    barrier->numeric_columns |= is_numeric ? bit : 0;
}

/* Equality with a value cannot fail, whatever row it meets. SQLite still tests each row itself. */
static int barrier_plan(sqlite3_vtab *vtab, sqlite3_index_info *plan)
{
    const struct barrier *barrier = (struct barrier *)vtab;
    int used = 0;

    for (int column = 0; column < FILTERED_COLUMNS_MAX; column++)
        for (int i = 0;
             i < plan->nConstraint && barrier->filtered_columns & ~(unsigned)plan->idxNum & 1U << column; i++)
            if (plan->aConstraint[i].iColumn == column &&
                is_plain_equality(plan, i, barrier->numeric_columns & 1U << column)) {
                plan->idxNum |= 1 << column;
                plan->aConstraintUsage[i].argvIndex = ++used;
            }
    plan->estimatedRows = used ? 10 : 1000000;
    plan->estimatedCost = used ? 1000.0 / used : 1e7;
    return SQLITE_OK;
}

static int barrier_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **base)
{
    struct barrier *barrier = (struct barrier *)vtab;
    struct barrier_cursor *cursor = sqlite3_malloc64(sizeof *cursor);

    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct barrier_cursor){ .rows = barrier->spare, .filters = barrier->spare_filters };
    barrier->spare = NULL;
    *base = &cursor->base;
    return SQLITE_OK;
}

static int barrier_close(sqlite3_vtab_cursor *base)
{
    struct barrier_cursor *cursor = (struct barrier_cursor *)base;
    struct barrier *barrier = (struct barrier *)base->pVtab;

    sqlite3_finalize(barrier->spare);
    sqlite3_reset(cursor->rows);
    barrier->spare = cursor->rows;
    barrier->spare_filters = cursor->filters;
    sqlite3_free(cursor);
    return SQLITE_OK;
}

/* Other codes come with no text of the statement's. */
static int barrier_fail(struct barrier *barrier, int code)
{
    const struct policy *policy = policy_of(barrier->db);

    if (code != SQLITE_ERROR && code != SQLITE_AUTH)
        return code;
    sqlite3_free(barrier->base.zErrMsg);
    barrier->base.zErrMsg =
        sqlite3_mprintf("the view %s failed: %s", barrier->view,
                        !shares_errors(policy, &barrier->definer) ? "only who granted it may see why"
                        : code == SQLITE_AUTH                     ? policy->denial->message
                                                                  : sqlite3_errmsg(barrier->db));
    return SQLITE_ERROR;
}

static int compile_rows(struct barrier *barrier, struct barrier_cursor *cursor)
{
    sqlite3_str *text = sqlite3_str_new(NULL);

    sqlite3_str_appendall(text, barrier->source);
    for (int column = 0; column < FILTERED_COLUMNS_MAX; column++)
        if (cursor->filters & 1U << column)
            sqlite3_str_appendf(text, " AND c%d = ?%d COLLATE BINARY", column, column + 1);

    char *sql = sqlite3_str_finish(text);
    int code = sql ? compile(barrier->db, BY_DEFINER, sql, -1, &cursor->rows, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

/* `values` start a scan. A column that is not numeric may be compared as a number outside, so it is filtered
 * only by text. */
static int advance(struct barrier_cursor *cursor, sqlite3_value **values)
{
    struct barrier *barrier = (struct barrier *)cursor->base.pVtab;
    struct policy *policy = policy_of(barrier->db);
    const struct actor *outer = policy->definer;

    policy->definer = &barrier->definer;

    int code = cursor->rows ? SQLITE_OK : compile_rows(barrier, cursor);
    for (int column = 0; values && column < FILTERED_COLUMNS_MAX && !code; column++)
        if (cursor->filters & 1U << column)
            code = sqlite3_bind_value(cursor->rows, column + 1, values[column]);
    if (!code)
        code = sqlite3_step(cursor->rows);
    policy->definer = outer;
    cursor->rowid++;
    return code == SQLITE_ROW || code == SQLITE_DONE ? SQLITE_OK : barrier_fail(barrier, code);
}

static int barrier_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                         sqlite3_value **arguments)
{
    struct barrier_cursor *cursor = (struct barrier_cursor *)base;
    sqlite3_value *values[FILTERED_COLUMNS_MAX] = { 0 };
    unsigned filters = 0;

    (void)plan_text, (void)count;
    for (int column = 0; column < FILTERED_COLUMNS_MAX; column++) {
        if (!(plan & 1 << column))
            continue;
        values[column] = *arguments++;
        if (((struct barrier *)base->pVtab)->numeric_columns & 1U << column ||
            sqlite3_value_type(values[column]) == SQLITE_TEXT)
            filters |= 1U << column;
    }
    sqlite3_reset(cursor->rows);
    if (filters != cursor->filters) {
        sqlite3_finalize(cursor->rows);
        cursor->rows = NULL;
    }
    cursor->filters = filters;
    cursor->rowid = 0;
    return advance(cursor, values);
}

static int barrier_next(sqlite3_vtab_cursor *base)
{
    return advance((struct barrier_cursor *)base, NULL);
}

static int barrier_at_end(sqlite3_vtab_cursor *base)
{
    return !sqlite3_stmt_busy(((struct barrier_cursor *)base)->rows);
}

static int barrier_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    sqlite3_result_value(context, sqlite3_column_value(((struct barrier_cursor *)base)->rows, column));
    return SQLITE_OK;
}

static int barrier_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = ((struct barrier_cursor *)base)->rowid;
    return SQLITE_OK;
}

const sqlite3_module barrier_module = {
    .xConnect = barrier_connect,
    .xBestIndex = barrier_plan,
    .xDisconnect = barrier_disconnect,
    .xOpen = barrier_open,
    .xClose = barrier_close,
    .xFilter = barrier_start,
    .xNext = barrier_next,
    .xEof = barrier_at_end,
    .xColumn = barrier_column,
    .xRowid = barrier_rowid,
};
