/* tables.h (trusted, part of all.c): which tables a name reaches. To a member, one without a grant looks like
 * one that does not exist, and a granted view or the schema is a barrier (barrier.h). */
#pragma once

static bool is_visible(sqlite3 *db, const struct actor *actor, const Table *table)
{
    static const char *const harmless[] = { "generate_series",
                                            "json_each",
                                            "json_tree",
                                            "sqlshield_grants",
                                            "sqlshield_procedures",
                                            "sqlshield_sessions",
                                            "sqlshield_stats",
                                            "sqlshield_violations",
                                            NULL };

    if (actor->role != ROLE_MEMBER || !is_in_main(db, table))
        return true;
    if (table->tabFlags & TF_Eponymous) /* a PRAGMA is judged when it runs */
        return is_among(table->zName, harmless) || sqlite3_strnicmp(table->zName, "pragma_", 7) == 0 ||
               (sqlite3StrICmp(table->zName, KV_TABLE) == 0 && has_kv_grant(db, actor->user, RULE_SELECT));
    return table->tnum == SCHEMA_ROOT || may(db, actor, RULE_SELECT, table, NULL) ||
           may_write(db, actor, table);
}

static bool is_visible_by_name(sqlite3 *db, const struct actor *actor, const char *name, const char *schema)
{
    const Table *table = sqlite3FindTable(db, name, schema);

    return table && is_visible(db, actor, table);
}

static bool hides_listed_table(Vdbe *program, ...)
{
    const struct policy *policy = policy_of(program->db);
    va_list row;

    va_start(row, program);

    const char *schema = va_arg(row, const char *), *name = va_arg(row, const char *);
    va_end(row);
    return policy && !is_visible_by_name(program->db, &policy->session, name, schema);
}

static Table *locate_table(Parse *parse, unsigned flags, const char *name, const char *schema)
{
    sqlite3 *db = parse->db;

    /* Or its caller's temporary table could stand in for one that it names. */
    if (!schema && origin_of(parse) == BY_DEFINER && !is_exempt(parse) && !is_in_trigger(parse))
        schema = "main";
    /* Or VACUUM would make a table's indexes on a temporary namesake, and lose them. */
    if (!schema && db->mDbFlags & DBFLAG_Vacuum && !db->init.busy)
        schema = "vacuum_db";

    const struct actor *actor = actor_of(parse);
    bool is_member = actor && actor->role == ROLE_MEMBER;
    Table *table = (sqlite3LocateTable)(parse, is_member ? flags | LOCATE_NOERR : flags, name, schema);

    if (!is_member || (table && is_visible(db, actor, table)))
        return table;
    if (!(flags & LOCATE_NOERR) && !parse->nErr)
        deny(parse, "no such table, or no grant on it: %s", name);
    return NULL;
}

/* A stored view's columns have names and types whoever asks, since nothing of it runs. A temporary one is its
 * session's, even where a PRAGMA asks. */
static int name_columns(Parse *parse, Table *table)
{
    struct policy *policy = policy_of(parse->db);

    if (!policy || !IsView(table) || (!is_in_main(parse->db, table) && policy->session.role != ROLE_MEMBER))
        return (viewGetColumnNames)(parse, table);

    bool *state = is_in_main(parse->db, table) ? &policy->is_suspended : &policy->names_temporary_view,
         before = *state;
    *state = true;

    int failed = (viewGetColumnNames)(parse, table);
    *state = before;
    if (failed && is_in_main(parse->db, table) && actor_of(parse) && actor_of(parse)->role == ROLE_MEMBER)
        deny(parse, "the view %s no longer fits the schema: tell an owner", table->zName);
    return failed;
}

static void drop_barrier(sqlite3 *db, void *table)
{
    sqlite3VtabDisconnect(db, table);
    sqlite3DeleteTable(db, table);
}

static char *declare_like(const Table *original)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);

    for (int i = 0; i < original->nCol; i++) {
        Column *column = &original->aCol[i];
        const char *type = sqlite3ColumnType(column, NULL), *collation = sqlite3ColumnColl(column);

        sqlite3_str_appendf(sql, "%s\"%w\"", i ? ", " : "CREATE TABLE x(", column->zCnName);
        sqlite3_str_appendf(sql, type ? " %Q" : "", type);
        sqlite3_str_appendf(sql, collation ? " COLLATE %Q" : "", collation);
    }
    sqlite3_str_appendall(sql, ")");
    return sqlite3_str_finish(sql);
}

/* A virtual table that looks like `original`, and that only this statement has. */
static Table *raise_barrier(Parse *parse, const Table *original, struct barrier_plan plan)
{
    sqlite3 *db = parse->db;
    Table *table = sqlite3DbMallocZero(db, sizeof *table);
    Module *module = sqlite3DbMallocZero(db, sizeof *module);
    char *message = NULL;
    int code = SQLITE_NOMEM;

    plan.declaration = declare_like(original);
    plan.column_count = original->nCol;
    if (table && module && plan.declaration) {
        *module = (Module){ .pModule = &barrier_module, .zName = "barrier", .pAux = &plan };
        *table = (Table){ .zName = sqlite3DbStrDup(db, original->zName),
                          .nTabRef = 1,
                          .eTabType = TABTYP_VTAB,
                          .pSchema = original->pSchema,
                          .iPKey = -1,
                          .tabFlags = plan.view ? TF_NoVisibleRowid : 0 };
        addModuleArgument(parse, table, sqlite3DbStrDup(db, module->zName));
        addModuleArgument(parse, table, NULL);
        addModuleArgument(parse, table, sqlite3DbStrDup(db, original->zName));
        if (!db->mallocFailed)
            code = vtabCallConstructor(db, table, module, barrier_module.xConnect, &message);
    }
    sqlite3_free(plan.declaration);
    sqlite3DbFree(db, message);
    if (code) {
        sqlite3DbFree(db, module);
        if (table && table->nTabRef)
            sqlite3DeleteTable(db, table);
        else
            sqlite3DbFree(db, table);
        sqlite3OomFault(db);
        return NULL;
    }
    for (int i = 0; i < table->nCol; i++) {
        table->aCol[i].affinity = original->aCol[i].affinity;
        table->aCol[i].colFlags &= (u16)~COLFLAG_HIDDEN;
        barrier_describe(table->u.vtab.p->pVtab, i, table->aCol[i].affinity > SQLITE_AFF_NONE,
                         sqlite3IsNumericAffinity(table->aCol[i].affinity));
    }
    return sqlite3ParserAddCleanup(parse, drop_barrier, table);
}

static bool is_barrier(const Table *table)
{
    return IsVirtual(table) && table->u.vtab.p && table->u.vtab.p->pMod->pModule == &barrier_module;
}

static bool opens_barrier(Parse *parse)
{
    const Vdbe *program = parse->pVdbe;

    for (const Op *op = program->aOp; op < program->aOp + program->nOp; op++)
        if (op->opcode == OP_VOpen && op->p4type == P4_VTAB && op->p4.pVtab->pMod->pModule == &barrier_module)
            return true;
    return false;
}

static bool is_stored_column(const Expr *e)
{
    return e->op == TK_COLUMN &&
           (e->iColumn < 0 || !e->y.pTab || !(e->y.pTab->aCol[e->iColumn].colFlags & COLFLAG_VIRTUAL));
}

static int drop_fallible_filter(Walker *walker, Expr *e)
{
    const Expr *value = e->op == TK_EQ ? sqlite3ExprSkipCollate(e->pRight) : NULL;

    if (!value || value->op != TK_VARIABLE || *value->u.zToken != '?' ||
        is_stored_column(sqlite3ExprSkipCollate(e->pLeft)))
        return WRC_Continue;

    Expr *same = sqlite3ExprDup(walker->pParse->db, e->pRight, 0);
    if (same) {
        sqlite3ExprDeferredDelete(walker->pParse, e->pLeft);
        e->pLeft = same;
    }
    return WRC_Prune;
}

/* Of a definer's statements, only a barrier's has numbered parameters. Once SQLite has moved such a filter
 * into the view, it may test an expression, which could fail on a hidden row. It is then made always true. */
static void drop_fallible_filters(Parse *parse, Expr *where)
{
    if (origin_of(parse) == BY_DEFINER)
        sqlite3WalkExpr(&(Walker){ .pParse = parse, .xExprCallback = drop_fallible_filter }, where);
}

/* For a name in FROM. SQLite has matched it against the statement's CTEs already. */
static Table *locate_source(Parse *parse, SrcItem *item)
{
    sqlite3 *db = parse->db;
    Table *table = (sqlite3LocateTableItem)(parse, 0, item);

    if (table && is_dbstat(table) && actor_of(parse)) /* a temporary one is judged by the main schema too */
        sqlite3CodeVerifySchema(parse, 0);
    if (!table || !is_restricted(parse))
        return table;
    if (check_statistics(parse, table))
        return NULL;
    if (!is_in_main(db, table) || table->tabFlags & TF_Eponymous)
        return table;

    const struct actor *actor = actor_of(parse);
    struct barrier_plan plan = { .filters =
                                     !(item->fg.jointype & JT_RIGHT) }; /* that join needs stable rowids */
    if (table->tnum == SCHEMA_ROOT)
        return actor->role == ROLE_MEMBER ? raise_barrier(parse, table, plan) : table;
    if (!may(db, actor, RULE_SELECT, table, NULL)) {
        deny(parse, "permission denied: that takes GRANT SELECT ON %s", table->zName);
        return NULL;
    }

    const struct policy_rule *grant = grant_on_view(db, actor, table, NULL);
    if (!grant)
        return table;
    plan.view = table->zName;
    plan.definer = author_of(grant);
    return sqlite3ViewGetColumnNames(parse, table) ? NULL : raise_barrier(parse, table, plan);
}
