/* hooks.h (trusted): included ahead of sqlite3.c, to call the policy where SQLite's authorizer is not enough.
 * The macros work as those of sqlite_guard.h do. */
#pragma once

#include <stdbool.h>

#include "policy/origin.h"
#include "sql/replace.h"

struct sqlite3;
struct Expr;
struct ExprList;
struct FuncDef;
struct IdList;
struct Parse;
struct SrcItem;
struct SrcList;
struct Table;
struct Token;
struct Trigger;
struct TriggerPrg;
struct Upsert;
struct Vdbe;
struct WhereLoop;
struct WhereLoopBuilder;

/* tables.h: which tables a name can reach. */

static struct Table *locate_table(struct Parse *parse, unsigned flags, const char *name, const char *schema);
static struct Table *locate_source(struct Parse *parse, struct SrcItem *item);
static int name_columns(struct Parse *parse, struct Table *table);
static bool opens_barrier(struct Parse *parse);
static bool hides_listed_table(struct Vdbe *program, ...);
static void drop_fallible_filters(struct Parse *parse, struct Expr *where);

#define sqlite3LocateTable(parse, flags, ...)                                                                \
    REPLACE(flags, sqlite3LocateTable(parse, flags, __VA_ARGS__), locate_table(parse, flags, __VA_ARGS__))
#define sqlite3LocateTableItem(parse, flags, item)                                                           \
    REPLACE(flags, sqlite3LocateTableItem(parse, flags, item),                                               \
            (strcmp(__func__, "selectExpander") == 0 ? locate_source(parse, item)                            \
                                                     : sqlite3LocateTableItem(parse, flags, item)))
#define viewGetColumnNames(parse, table)                                                                     \
    REPLACE(parse, viewGetColumnNames(parse, table), name_columns(parse, table))
/* An INSERT gathers its rows first if they may come from its own table. */
#define readsTable(parse, ...)                                                                               \
    REPLACE(parse, readsTable(parse, __VA_ARGS__), (readsTable(parse, __VA_ARGS__) || opens_barrier(parse)))
/* Only PRAGMA table_list makes rows of this shape. */
#define sqlite3VdbeMultiLoad(program, to, shape, ...)                                                        \
    REPLACE(to, sqlite3VdbeMultiLoad(program, to, shape, __VA_ARGS__),                                       \
            (strcmp(shape, "sssiii") == 0 && hides_listed_table(program, __VA_ARGS__)                        \
                 ? (void)0                                                                                   \
                 : sqlite3VdbeMultiLoad(program, to, shape, __VA_ARGS__)))
#define sqlite3WhereBegin(parse, from, where, ...)                                                           \
    REPLACE(parse, sqlite3WhereBegin(parse, from, where, __VA_ARGS__),                                       \
            (drop_fallible_filters(parse, where), sqlite3WhereBegin(parse, from, where, __VA_ARGS__)))

/* calls.h: which functions a schema's expressions can call. */

static void check_call(struct Parse *parse, const struct FuncDef *function);
static int mark_stored_calls(struct Parse *parse, const struct Table *table, struct ExprList *checks,
                             int result);

#define sqlite3VdbeAddFunctionCall(parse, a, b, c, count, function, ...)                                     \
    REPLACE(parse, sqlite3VdbeAddFunctionCall(parse, a, b, c, count, function, __VA_ARGS__),                 \
            (check_call(parse, function),                                                                    \
             sqlite3VdbeAddFunctionCall(parse, a, b, c, count, function, __VA_ARGS__)))
#define sqlite3ResolveSelfReference(parse, table, kind, e, checks)                                           \
    REPLACE(                                                                                                 \
        parse, sqlite3ResolveSelfReference(parse, table, kind, e, checks),                                   \
        mark_stored_calls(parse, table, checks, sqlite3ResolveSelfReference(parse, table, kind, e, checks)))

/* modules.h: a virtual table's own statements, and the tables that hold its data. */

struct connecting {
    int (*authorizer)(void *, int, const char *, const char *, const char *, const char *);
    bool is_suspended, names_temporary_view;
};

static struct connecting begin_connecting(struct sqlite3 *db);
static void end_connecting(struct sqlite3 *db, struct connecting outer);
static bool is_new_shadow(struct Parse *parse, const char *name);
static bool has_cursor(const struct Vdbe *program, const void *cursor);

#define vtabCallConstructor(db, table, ...)                                                                  \
    REPLACE(table, vtabCallConstructor(db, table, __VA_ARGS__), ({                                           \
                struct connecting outer = begin_connecting(db);                                              \
                int connected = vtabCallConstructor(db, table, __VA_ARGS__);                                 \
                end_connecting(db, outer);                                                                   \
                connected;                                                                                   \
            }))
#define sqlite3ShadowTableName(db, name)                                                                     \
    REPLACE(name, sqlite3ShadowTableName(db, name),                                                          \
            (sqlite3ShadowTableName(db, name) || is_new_shadow(pParse, name)))
/* FTS5 finds a cursor by a number that SQL gives. Its own calls, for `rank`, have no program. */
#define sqlite3Fts5TableFromCsrid(fts, number)                                                               \
    REPLACE(number, sqlite3Fts5TableFromCsrid(fts, number),                                                  \
            (has_cursor((Vdbe *)pStmt, fts5CursorFromCsrid(fts, number))                                     \
                 ? sqlite3Fts5TableFromCsrid(fts, number)                                                    \
                 : NULL))
#define fts5ApiInvoke(function, cursor, call, ...)                                                           \
    REPLACE(                                                                                                 \
        call, fts5ApiInvoke(function, cursor, call, __VA_ARGS__),                                            \
        (!(call)->pVdbe || has_cursor((call)->pVdbe, cursor)                                                 \
             ? fts5ApiInvoke(function, cursor, call, __VA_ARGS__)                                            \
             : sqlite3_result_error(call, "a full-text function's first argument is the table's name", -1)))
/* fts5vocab would scan the terms that are not yet stored in place, where the next write moves them. */
#define fts5VocabResetCursor(cursor)                                                                         \
    REPLACE(cursor, fts5VocabResetCursor(cursor), ({                                                         \
                fts5VocabResetCursor(cursor);                                                                \
                int flushed = strcmp(__func__, "fts5VocabFilterMethod") == 0                                 \
                                  ? sqlite3Fts5FlushToDisk((cursor)->pFts5)                                  \
                                  : SQLITE_OK;                                                               \
                if (flushed)                                                                                 \
                    return flushed;                                                                          \
            }))
/* PRAGMA integrity_check would go by what FTS5 has cached from before another session's commit. */
#define sqlite3Fts5StorageIntegrity(storage, how)                                                            \
    REPLACE(how, sqlite3Fts5StorageIntegrity(storage, how), ({                                               \
                int reset = sqlite3Fts5StorageReset(storage);                                                \
                reset ? reset : sqlite3Fts5StorageIntegrity(storage, how);                                   \
            }))
/* SQLite takes a trigger that a module's statement sets off, through a foreign key, for the module itself. */
#define tabIsReadOnly(parse, table)                                                                          \
    REPLACE(parse, tabIsReadOnly(parse, table),                                                              \
            (tabIsReadOnly(parse, table) || ((parse)->pToplevel && (table)->tabFlags & TF_Shadow)))

/* columns.h: reads and writes that the authorizer is not told of. */

static struct Expr *check_join_column(struct Parse *parse, struct Expr *column);
static int check_returned_column(struct Parse *parse, struct Expr *column, int result);
static void check_conflicts(struct Parse *parse, struct Table *table, int on_conflict,
                            const struct Upsert *upsert);
static void note_inserted_columns(struct Parse *parse, const struct IdList *columns);
static bool is_restricted(struct Parse *parse);

#define sqlite3CreateColumnExpr(db, from, item, column)                                                      \
    REPLACE(item, sqlite3CreateColumnExpr(db, from, item, column),                                           \
            check_join_column(pParse, sqlite3CreateColumnExpr(db, from, item, column)))
#define lookupName(parse, schema, table, right, names, e)                                                    \
    REPLACE(parse, lookupName(parse, schema, table, right, names, e),                                        \
            check_returned_column(parse, e, lookupName(parse, schema, table, right, names, e)))
#define sqlite3GenerateConstraintChecks(parse, table, a, b, c, d, e, f, on_conflict, g, h, i, upsert)        \
    REPLACE(parse,                                                                                           \
            sqlite3GenerateConstraintChecks(parse, table, a, b, c, d, e, f, on_conflict, g, h, i, upsert),   \
            (check_conflicts(parse, table, on_conflict, upsert),                                             \
             sqlite3GenerateConstraintChecks(parse, table, a, b, c, d, e, f, on_conflict, g, h, i, upsert)))
#define sqlite3Insert(parse, into, rows, columns, ...)                                                       \
    REPLACE(parse, sqlite3Insert(parse, into, rows, columns, __VA_ARGS__), ({                                \
                struct IdList *named = columns;                                                              \
                note_inserted_columns(parse, named);                                                         \
                sqlite3Insert(parse, into, rows, named, __VA_ARGS__);                                        \
            }))
/* INSERT … SELECT * would copy records without naming a column. */
#define xferOptimization(parse, ...)                                                                         \
    REPLACE(parse, xferOptimization(parse, __VA_ARGS__),                                                     \
            (!is_restricted(parse) && xferOptimization(parse, __VA_ARGS__)))

/* program.h: the plan, and then the program itself. */

static bool avoids_loop(struct WhereLoopBuilder *builder, const struct WhereLoop *loop);
static struct TriggerPrg *compile_trigger(struct Parse *parse, struct Trigger *trigger, struct Table *table,
                                          int on_conflict);
static void finish_statement_checked(struct Parse *parse);

#define whereLoopInsert(builder, loop)                                                                       \
    REPLACE(loop, whereLoopInsert(builder, loop),                                                            \
            (avoids_loop(builder, loop) ? SQLITE_OK : whereLoopInsert(builder, loop)))
#define codeRowTrigger(parse, ...)                                                                           \
    REPLACE(parse, codeRowTrigger(parse, __VA_ARGS__), compile_trigger(parse, __VA_ARGS__))
#define sqlite3FinishCoding(parse) REPLACE(parse, sqlite3FinishCoding(parse), finish_statement_checked(parse))

/* schema.h: the rules follow the schema. */

static int load_rules(struct sqlite3 *db, int schema, int *failure);
static void drop_grants(struct Parse *parse, const struct Table *table);
static void move_grants(struct Parse *parse, struct SrcList *table, const struct Token *column,
                        const struct Token *name);

/* The schema's loader would ignore a failure but for that in its own `rc`. ANALYZE leaves the rules alone. */
#define sqlite3AnalysisLoad(db, schema)                                                                      \
    REPLACE(schema, sqlite3AnalysisLoad(db, schema),                                                         \
            load_rules(db, schema, strcmp(__func__, "sqlite3InitOne") == 0 ? &rc : NULL))
/* The rules and SQLite's own tables are written with every right, so no foreign key may act on that. */
#define sqlite3FkReferences(table)                                                                           \
    REPLACE(table, sqlite3FkReferences(table),                                                               \
            (sqlite3StrNICmp((table)->zName, "sqlite_", 7) == 0 ? NULL : sqlite3FkReferences(table)))
#define sqlite3CodeDropTable(parse, table, ...)                                                              \
    REPLACE(parse, sqlite3CodeDropTable(parse, table, __VA_ARGS__),                                          \
            (drop_grants(parse, table), sqlite3CodeDropTable(parse, table, __VA_ARGS__)))
#define sqlite3AlterRenameTable(parse, table, name)                                                          \
    REPLACE(parse, sqlite3AlterRenameTable(parse, table, name),                                              \
            (move_grants(parse, table, NULL, name), sqlite3AlterRenameTable(parse, table, name)))
#define sqlite3AlterRenameColumn(parse, table, column, name)                                                 \
    REPLACE(parse, sqlite3AlterRenameColumn(parse, table, column, name),                                     \
            (move_grants(parse, table, column, name), sqlite3AlterRenameColumn(parse, table, column, name)))
#define sqlite3AlterDropColumn(parse, table, column)                                                         \
    REPLACE(parse, sqlite3AlterDropColumn(parse, table, column),                                             \
            (move_grants(parse, table, column, NULL), sqlite3AlterDropColumn(parse, table, column)))

/* reloading.h: the schema in memory is the file's, and no program points into one that is gone. */

static void reset_schemas(struct sqlite3 *db);
static void stop_modules_readers(struct sqlite3 *db);
static void copy_checked_types(struct Vdbe *program);

#define sqlite3ResetAllSchemasOfConnection(db)                                                               \
    REPLACE(db, sqlite3ResetAllSchemasOfConnection(db), reset_schemas(db))
#define sqlite3SchemaClear(schema)                                                                           \
    REPLACE(schema, sqlite3SchemaClear(schema), (stop_modules_readers(db), sqlite3SchemaClear(schema)))
#define sqlite3TableAffinity(program, ...)                                                                   \
    REPLACE(program, sqlite3TableAffinity(program, __VA_ARGS__),                                             \
            (sqlite3TableAffinity(program, __VA_ARGS__), copy_checked_types(program)))

/* stepping.h: statements that run beneath one another, or while one is half fetched. */

static int step_checked(struct Vdbe *program);
static void roll_back(struct sqlite3 *db, int trip);
static void expire_statements(struct sqlite3 *db, int may_finish);
static void set_like(struct Parse *parse, int is_case_sensitive);

#define sqlite3VdbeExec(program) REPLACE(program, sqlite3VdbeExec(program), step_checked(program))
#define sqlite3RollbackAll(db, trip) REPLACE(db, sqlite3RollbackAll(db, trip), roll_back(db, trip))
#define sqlite3ExpirePreparedStatements(db, may_finish)                                                      \
    REPLACE(db, sqlite3ExpirePreparedStatements(db, may_finish), expire_statements(db, may_finish))
#define sqlite3RegisterLikeFunctions(db, is_case_sensitive)                                                  \
    REPLACE(db, sqlite3RegisterLikeFunctions(db, is_case_sensitive), set_like(pParse, is_case_sensitive))
/* DETACH asks this. It renumbers the later schemas, and dbstat's cursors keep a number. */
#define sqlite3BtreeIsInBackup(tree)                                                                         \
    REPLACE(tree, sqlite3BtreeIsInBackup(tree),                                                              \
            (sqlite3BtreeIsInBackup(tree) || (strcmp(__func__, "detachFunc") == 0 && db->nVdbeActive > 1 &&  \
                                              (tree) != db->aDb[db->nDb - 1].pBt)))
/* A statement goes on after one beneath it has failed and rolled back, and would then change pages that are
 * only lent to it, which other sessions read. */
#define pager_write(page)                                                                                    \
    REPLACE(page, pager_write(page),                                                                         \
            ((page)->pPager->eState < PAGER_WRITER_LOCKED || (page)->flags & PGHDR_MMAP                      \
                 ? SQLITE_ABORT_ROLLBACK                                                                     \
                 : pager_write(page)))
