/* columns.h (trusted, part of all.c): checks each column that a statement reads or writes by name. */
#pragma once

static int column_named(const Table *table, const char *name)
{
    for (int i = 0; i < table->nCol; i++)
        if (sqlite3StrICmp(table->aCol[i].zCnName, name) == 0)
            return i;
    return -1;
}

static void check_column(Parse *parse, const Expr *column)
{
    if (is_restricted(parse) && column->y.pTab && is_in_main(parse->db, column->y.pTab))
        sqlite3AuthReadCol(parse, column->y.pTab->zName,
                           column->iColumn >= 0        ? column->y.pTab->aCol[column->iColumn].zCnName
                           : column->y.pTab->iPKey < 0 ? "ROWID"
                                                       : column->y.pTab->aCol[column->y.pTab->iPKey].zCnName,
                           0);
}

/* Of USING or NATURAL. */
static Expr *check_join_column(Parse *parse, Expr *column)
{
    if (column && parse->db->xAuth)
        check_column(parse, column);
    return column;
}

static int check_returned_column(Parse *parse, Expr *column, int result)
{
    if (result == WRC_Prune && column->op == TK_REGISTER && column->op2 == TK_COLUMN && parse->db->xAuth)
        check_column(parse, column);
    return result;
}

static int check_write(Parse *parse, const struct actor *actor, enum rule_kind kind, const Table *table,
                       const char *column)
{
    if (may(parse->db, actor, kind, table, column))
        return SQLITE_OK;
    return deny(parse, "permission denied: that takes GRANT %s%s%s%s ON %s", rule_kind_names[kind],
                *column ? " (" : "", column, *column ? ")" : "", table->zName);
}

/* The authorizer is asked about the table before any other statement can be compiled. */
static void note_inserted_columns(Parse *parse, const IdList *columns)
{
    struct policy *policy = policy_of(parse->db);

    if (policy && !is_exempt(parse) && origin_of(parse) == BY_CLIENT)
        policy->inserted_columns = columns;
}

static int check_insert(Parse *parse, const struct actor *actor, Table *table)
{
    const IdList *named = policy_of(parse->db)->inserted_columns;
    int verdict = SQLITE_OK;

    if (!may(parse->db, actor, RULE_INSERT, table, NULL))
        return check_write(parse, actor, RULE_INSERT, table, "");
    if (sqlite3ViewGetColumnNames(parse, table))
        return SQLITE_DENY;
    for (int i = 0; i < (named ? named->nId : table->nCol) && !verdict; i++)
        if (named || !(table->aCol[i].colFlags & COLFLAG_NOINSERT))
            verdict = check_write(parse, actor, RULE_INSERT, table,
                                  named ? named->a[i].zName : table->aCol[i].zCnName);
    return verdict;
}

/* SQLite says "ROWID" for each of that one's names, even beside a column so named, and takes none of them for
 * the key that an UPDATE OF names. */
static int check_update(Parse *parse, const struct actor *actor, const Table *table, const char *column)
{
    bool is_rowid = strcmp(column, "ROWID") == 0;

    for (const Trigger *trigger = table->pTrigger; trigger && is_rowid; trigger = trigger->pNext)
        if (trigger->pColumns && table->iPKey >= 0)
            return deny(parse, "permission denied: setting rowid would pass over the triggers on %s: set %s",
                        table->zName, table->aCol[table->iPKey].zCnName);
    return check_write(parse, actor, RULE_UPDATE, table, is_rowid ? "" : column);
}

struct column_walk {
    Walker base;
    Parse *parse;
    const struct actor *actor;
    int column;
};

static int stop_at_unreadable(Walker *base, Expr *e)
{
    const struct column_walk *walk = (struct column_walk *)base;

    return e->op == TK_COLUMN && e->iColumn >= 0 &&
                   !may_read(walk->parse->db, walk->actor, base->u.pTab, e->iColumn)
               ? WRC_Abort
               : WRC_Continue;
}

/* An index's rowid is no more than the place of a row. */
static bool may_read_field(Parse *parse, const struct actor *actor, const Index *index, int field)
{
    struct column_walk walk = {
        { .xExprCallback = stop_at_unreadable, .u.pTab = index->pTable }, parse, actor, 0
    };
    int column = index->aiColumn[field];

    return column == XN_EXPR ? !sqlite3WalkExpr(&walk.base, index->aColExpr->a[field].pExpr)
                             : column < 0 || may_read(parse->db, actor, index->pTable, column);
}

static void check_field_of_index(Parse *parse, const struct actor *actor, const Index *index, int field)
{
    if (index->aiColumn[field] >= 0)
        check_read(parse, actor, index->pTable, index->aiColumn[field]);
    else if (!may_read_field(parse, actor, index, field))
        deny(parse, "permission denied: the index %s is on a column that no grant covers", index->zName);
}

static int stop_at_column(Walker *base, Expr *e)
{
    return e->op == TK_COLUMN && e->iColumn == ((struct column_walk *)base)->column ? WRC_Abort
                                                                                    : WRC_Continue;
}

/* Whether a generated column that the actor may read is worked out from this one. */
static bool is_ingredient(Parse *parse, const struct actor *actor, Table *table, int column)
{
    struct column_walk walk = { { .xExprCallback = stop_at_column }, parse, actor, column };

    for (int i = 0; i < table->nCol; i++)
        if (table->aCol[i].colFlags & COLFLAG_VIRTUAL && may_read(parse->db, actor, table, i) &&
            sqlite3WalkExpr(&walk.base, sqlite3ColumnExpr(table, &table->aCol[i])))
            return true;
    return false;
}

static void check_replacing(Parse *parse, const struct actor *actor, const Table *table)
{
    if (!may(parse->db, actor, RULE_DELETE, table, ""))
        deny(parse, "permission denied: REPLACE deletes rows, which takes GRANT DELETE ON %s", table->zName);
    for (const Trigger *trigger = table->pTrigger; trigger && actor->role == ROLE_MEMBER;
         trigger = trigger->pNext)
        if (trigger->op == TK_DELETE)
            deny(parse,
                 "permission denied: REPLACE would pass over the triggers on %s: use DELETE, or an upsert",
                 table->zName);
}

/* To act on the row that is in the way is to look it up by its keys. */
static void check_conflicts(Parse *parse, Table *table, int on_conflict, const Upsert *upsert)
{
    if (!is_restricted(parse) || !is_in_main(parse->db, table))
        return;

    const struct actor *actor = actor_of(parse);
    bool replaces = on_conflict == OE_Replace || (on_conflict == OE_Default && table->keyConf == OE_Replace);

    for (const Index *index = table->pIndex; index; index = index->pNext)
        replaces |= on_conflict == OE_Default && index->onError == OE_Replace;
    if (replaces)
        check_replacing(parse, actor, table);
    while (upsert && (upsert->pUpsertTarget || !upsert->isDoUpdate))
        upsert = upsert->pNextUpsert;
    if ((!replaces && !upsert) || !may(parse->db, actor, RULE_SELECT, table, NULL))
        return;
    check_read(parse, actor, table, -1);
    for (const Index *index = table->pIndex; index; index = index->pNext)
        for (int i = 0; IsUniqueIndex(index) && i < index->nKeyCol; i++)
            check_field_of_index(parse, actor, index, i);
}
