/* all.c (trusted): the enclave's SQLite. The parts that follow it read its private types, so all are one
 * unit. */
#include "sql/sqlite_guard.h"

#include <sqlite3.c> /* NOLINT(bugprone-suspicious-include) */

#include "policy/barrier.h"
#include "policy/compiler.h"
#include "policy/policy.h"

#include "policy/compiler/rights.h"

#include "policy/compiler/calls.h"
#include "policy/compiler/columns.h"
#include "policy/compiler/modules.h"
#include "policy/compiler/reloading.h"
#include "policy/compiler/schema.h"
#include "policy/compiler/tables.h"

#include "policy/compiler/program.h"
#include "policy/compiler/statements.h"
#include "policy/compiler/stepping.h"

_Static_assert(!((BY_WHOM | CHANGES_RULES) & (SQLITE_PREPARE_MASK | SQLITE_PREPARE_SAVESQL)),
               "SQLite uses our flags");

int compile(sqlite3 *db, unsigned flags, const char *sql, int size, sqlite3_stmt **statement,
            const char **tail)
{
    drop_marked_schemas(db);
    return sqlite3LockAndPrepare(db, sql, size, SQLITE_PREPARE_SAVESQL | flags, NULL, statement, tail);
}

/* SQLite shows an IN as an equality, and checks each value as one: by the column's affinity alone, and by the
 * collation of the first term on the left. sqlite3_vtab_in misses a row value's, and any past the 32nd. */
bool is_plain_equality(sqlite3_index_info *plan, int constraint, bool is_numeric)
{
    const struct sqlite3_index_constraint *shown = &plan->aConstraint[constraint];
    const WhereClause *clause = ((HiddenIndexInfo *)(plan + 1))->pWC;
    int term = shown->iTermOffset;

    for (; term >= clause->nTerm; clause = clause->pOuter) /* a later SQLite counts on into those */
        term -= clause->nTerm;

    const Expr *test = clause->a[term].pExpr;
    if (test->op == TK_IN &&
        (!is_numeric || sqlite3ExprIsVector(test->pLeft) ||
         (ExprUseXSelect(test) && ExprHasProperty(test->x.pSelect->pEList->a[0].pExpr, EP_Collate))))
        return false;
    return shown->usable && shown->op == SQLITE_INDEX_CONSTRAINT_EQ &&
           sqlite3_stricmp(sqlite3_vtab_collation(plan, constraint), "BINARY") == 0;
}

size_t token_size(const char *sql, bool *is_space)
{
    int kind = 0, size = sqlite3GetToken((const unsigned char *)sql, &kind);

    *is_space = kind == TK_SPACE;
    return (size_t)size;
}

/* sqlite3Dequote looks for the closing quote past the end of the text. */
void dequote(char *name)
{
    int kind = 0;

    sqlite3GetToken((const unsigned char *)name, &kind);
    if (kind == TK_ILLEGAL)
        *name = '\0';
    else
        sqlite3Dequote(name);
}

struct change_counts swap_change_counts(sqlite3 *db, const struct change_counts *counts)
{
    struct change_counts old = { db->nChange, db->nTotalChange, db->lastRowid };

    if (counts) {
        db->nChange = counts->last;
        db->nTotalChange = counts->total;
        db->lastRowid = counts->rowid;
    }
    return old;
}
