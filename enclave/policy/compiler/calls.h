/* calls.h (trusted, part of all.c): keeps SQL from the functions that are not for it, or that trust their
 * arguments. */
#pragma once

/* Those behind ALTER TABLE trust their arguments. SQLite hides them only where it resolves names, which it
 * does not in a DEFAULT, and does without complaint while it loads a schema. */
static void check_call(Parse *parse, const FuncDef *function)
{
    if (function->funcFlags & SQLITE_FUNC_INTERNAL && !parse->nested)
        sqlite3ErrorMsg(parse, "no such function: %s", function->zName);
}

static int mark_as_stored(Walker *walker, Expr *e)
{
    (void)walker;
    if (e->op == TK_FUNCTION)
        ExprSetProperty(e, EP_FromDDL);
    return WRC_Continue;
}

/* In a CHECK, SQLite holds only deterministic functions to SQLITE_DIRECTONLY. This comes after the names are
 * resolved, so that a schema which has such a call still loads, and the write that would make it fails. */
static int mark_stored_calls(Parse *parse, const Table *table, ExprList *checks, int result)
{
    if (checks && table->pSchema != parse->db->aDb[1].pSchema)
        sqlite3WalkExprList(&(Walker){ .xExprCallback = mark_as_stored }, checks);
    return result;
}

/* SQLite's check of the node's size leaves out the header. */
void show_rtree_node(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    u8 *node = (u8 *)sqlite3_value_blob(arguments[1]);
    int size = sqlite3_value_bytes(arguments[1]), cell_size = 8 + 8 * (u8)sqlite3_value_int(arguments[0]);

    if (node && size >= 4 && size - 4 >= readInt16(node + 2) * cell_size)
        rtreenode(call, count, arguments);
}
