/* program.h (trusted, part of all.c): checks what a compiled program opens and reads, whatever its text
 * named. */
#pragma once

/* An index's order tells of all its columns. */
static bool may_walk(Parse *parse, const Index *index)
{
    for (int i = 0; i < index->nColumn; i++)
        if (!may_read_field(parse, actor_of(parse), index, i))
            return false;
    return true;
}

static bool is_the_table(const Index *index)
{
    return index->idxType == SQLITE_IDXTYPE_IPK || (IsPrimaryKeyIndex(index) && !HasRowid(index->pTable));
}

/* Keeps the planner from what check_program would refuse, and from an OR that merges a barrier's rowids. */
static bool avoids_loop(WhereLoopBuilder *builder, const WhereLoop *loop)
{
    Parse *parse = builder->pWInfo->pParse;
    const SrcItem *item = &builder->pWInfo->pTabList->a[loop->iTab];
    Table *table = item->pTab;

    if (IsVirtual(table))
        return loop->wsFlags & WHERE_MULTI_OR && is_barrier(table);
    if (!is_in_main(parse->db, table) || !IsOrdinaryTable(table) || !is_restricted(parse))
        return false;
    /* For these, SQLite does not know exactly which columns to copy. */
    if (loop->wsFlags & WHERE_AUTO_INDEX)
        return (table->tabFlags & TF_HasGenerated || item->colUsed & TOPBIT) &&
               !may_read_all(parse->db, actor_of(parse), table);
    return loop->wsFlags & WHERE_INDEXED && !is_the_table(loop->u.btree.pIndex) &&
           !may_walk(parse, loop->u.btree.pIndex);
}

struct tree {
    Table *table;
    const Index *index; /* NULL for a table that has rowids */
};

static struct tree tree_at(const sqlite3 *db, int root)
{
    for (HashElem *entry = sqliteHashFirst(&db->aDb[0].pSchema->tblHash); entry;
         entry = sqliteHashNext(entry)) {
        Table *table = sqliteHashData(entry);

        for (const Index *index = table->pIndex; index; index = index->pNext)
            if (index->tnum == (Pgno)root)
                return (struct tree){ table, index };
        if (table->tnum == (Pgno)root)
            return (struct tree){ table, NULL };
    }
    return (struct tree){ 0 };
}

static bool has_op(const Op *ops, int count, int opcode, int cursor)
{
    for (const Op *op = ops; op < ops + count; op++)
        if (op->opcode == opcode && op->p1 == cursor)
            return true;
    return false;
}

static void check_field(Parse *parse, const struct actor *actor, struct tree tree, int field)
{
    if (field >= (tree.index ? tree.index->nColumn : tree.table->nNVCol)) {
        deny(parse, "permission denied: the statement cannot be shown to be safe");
    } else if (tree.index && !is_the_table(tree.index)) {
        check_field_of_index(parse, actor, tree.index, field);
    } else {
        int column =
            tree.index ? tree.index->aiColumn[field] : sqlite3StorageColumnToTable(tree.table, (i16)field);

        if (!may_read(parse->db, actor, tree.table, column) &&
            !is_ingredient(parse, actor, tree.table, column))
            check_read(parse, actor, tree.table, column);
    }
}

/* A write reads whole rows in order to store them again, so there only the checks by name apply. */
static void check_cursor(Parse *parse, const struct actor *actor, const Op *ops, int count, int cursor,
                         struct tree tree)
{
    bool writes = has_op(ops, count, OP_OpenWrite, cursor);
    bool walks = has_op(ops, count, OP_Next, cursor) || has_op(ops, count, OP_Prev, cursor);

    if (!may_write(parse->db, actor, tree.table) &&
        (writes || !may(parse->db, actor, RULE_SELECT, tree.table, NULL)))
        deny(parse, "permission denied: the statement would use a table that no grant covers");
    for (int i = 0; walks && tree.index && i < tree.index->nKeyCol; i++)
        if (!is_the_table(tree.index) || is_secret(tree.table, tree.index->aiColumn[i]))
            check_field_of_index(parse, actor, tree.index, i);
    for (const Op *op = ops; op < ops + count && !writes; op++)
        if (op->p1 == cursor && (op->opcode == OP_Column || (tree.index && op->opcode == OP_Found)))
            check_field(parse, actor, tree, op->opcode == OP_Column ? op->p2 : 0);
}

static void check_program(Parse *parse, const Op *ops, int count)
{
    const struct actor *actor = actor_of(parse);

    for (const Op *op = ops; op < ops + count && !parse->nErr; op++) {
        bool opens = op->opcode == OP_OpenRead || op->opcode == OP_ReopenIdx || op->opcode == OP_OpenWrite;

        if (op->opcode == OP_Vacuum && actor->role == ROLE_MEMBER)
            deny(parse, "permission denied: a member may not VACUUM");
        /* A root in a register is that of a table which the statement makes. */
        if (opens ? op->p3 != 0 || op->p5 & OPFLAG_P2ISREG : op->opcode != OP_Clear || op->p2 != 0)
            continue;

        struct tree tree = tree_at(parse->db, opens ? op->p2 : op->p1);
        if (!tree.table)
            deny(parse, "permission denied: the statement cannot be shown to be safe");
        else if (tree.table == parse->db->aDb[0].pSchema->pSeqTab) /* for AUTOINCREMENT */
            continue;
        else if (opens)
            check_cursor(parse, actor, ops, count, op->p1, tree);
        else
            check_write(parse, actor, RULE_DELETE, tree.table, "");
    }
}

/* A session must have no say in what a definer's statement does. */
static void refuse_influence(Parse *parse, const char *cause)
{
    struct policy *policy = policy_of(parse->db);

    if (origin_of(parse) == BY_DEFINER && !policy->session.holds_key && !parse->nErr) {
        deny(parse, "permission denied: it runs with another's rights, and this session %s", cause);
        policy->blames_session = true;
    }
}

static bool changes_meanings(sqlite3 *db)
{
    const FuncDef *like = sqlite3FindFunction(db, "like", 2, SQLITE_UTF8, 0);

    /* With long names for a subquery's columns, a name can reach an outer column instead. */
    return db->flags & (SQLITE_ReverseOrder | SQLITE_IgnoreChecks) ||
           (db->flags & (SQLITE_FullColNames | SQLITE_ShortColNames)) == SQLITE_FullColNames || !like ||
           like->funcFlags & SQLITE_FUNC_CASE;
}

/* A foreign key's action is a trigger without a name, and has the rights of what set it off. */
static TriggerPrg *compile_trigger(Parse *parse, Trigger *trigger, Table *table, int on_conflict)
{
    struct policy *policy = policy_of(parse->db);
    const struct actor *actor = actor_of(parse);
    unsigned is_stored = trigger->zName != NULL;

    if (!policy)
        return (codeRowTrigger)(parse, trigger, table, on_conflict);
    if (parse->db->mDbFlags & DBFLAG_Vacuum) /* where nothing else is checked */
        deny(parse, "permission denied: VACUUM would set off a temporary trigger on vacuum_db: reconnect");
    if (is_stored && on_conflict != OE_Default && on_conflict != OE_Abort && actor &&
        actor->role == ROLE_MEMBER)
        deny(parse, "permission denied: an OR clause would also govern the triggers on %s: leave it out",
             table->zName);
    if (is_stored && trigger->pSchema == parse->db->aDb[1].pSchema)
        refuse_influence(parse, "has a temporary trigger on a table that it writes: drop that");
    policy->trigger_depth += is_stored;

    TriggerPrg *compiled = (codeRowTrigger)(parse, trigger, table, on_conflict);
    Parse *outer = parse->pToplevel;

    /* As the trigger's own Parse, which is gone, would see it. */
    parse->pToplevel = sqlite3ParseToplevel(parse);
    if (compiled && !parse->nErr && !parse->db->mallocFailed && is_restricted(parse))
        check_program(parse, compiled->pProgram->aOp, compiled->pProgram->nOp);
    parse->pToplevel = outer;
    policy->trigger_depth -= is_stored;
    return compiled;
}

/* Only the statements that VACUUM INTO runs within itself see the schema of the snapshot that it copies. */
static void check_copy(Parse *parse)
{
    sqlite3 *db = parse->db;

    if (db->mDbFlags & DBFLAG_VacuumInto && !db->init.busy && !parse->nErr && policy_of(db) &&
        main_has_secrets(db) && is_kept_from_data(db))
        deny(parse, "permission denied: " COPY_TAKES_ALL);
}

/* A statement's own RAISE, in RETURNING, could end it with its change made and its AFTER triggers not run. */
static void check_raising(Parse *parse, const Op *ops, int count)
{
    for (const Op *op = ops; op < ops + count; op++)
        if (op->opcode == OP_Halt &&
            (op->p2 == OE_Ignore || (op->p2 == OE_Fail && op->p1 == SQLITE_CONSTRAINT_TRIGGER)))
            deny(parse, "permission denied: only a trigger may RAISE(IGNORE) or RAISE(FAIL)");
}

static void finish_statement_checked(Parse *parse)
{
    sqlite3 *db = parse->db;

    if (!parse->nErr && !db->mallocFailed && !is_exempt(parse) && parse->pVdbe) {
        const struct actor *actor = actor_of(parse);

        if (parse->pNewTable && IsOrdinaryTable(parse->pNewTable))
            check_new_table(parse, parse->pNewTable);
        if (origin_of(parse) == BY_DEFINER && changes_meanings(db))
            refuse_influence(parse, "has set PRAGMA case_sensitive_like, full_column_names, "
                                    "reverse_unordered_selects or ignore_check_constraints: turn that off");
        if (parse->explain == 1 && actor && actor->role == ROLE_MEMBER)
            deny(parse, "permission denied: EXPLAIN shows the text of triggers; use EXPLAIN QUERY PLAN");
        /* SQLite overlooks some ways to fail, and would keep half the work. But a module's statement must not
         * open a savepoint, which would call the module from within itself. */
        if (is_restricted(parse) && origin_of(parse) != BY_MODULE)
            sqlite3MayAbort(parse);
        if (is_restricted(parse) && origin_of(parse) == BY_CLIENT)
            check_raising(parse, parse->pVdbe->aOp, parse->pVdbe->nOp);
        /* SQLite turns the authorizer off for statements of its own. */
        if (is_restricted(parse) && db->xAuth && !(parse->prepFlags & IS_UPKEEP))
            check_program(parse, parse->pVdbe->aOp, parse->pVdbe->nOp);
    }
    check_copy(parse);
    if (!parse->nErr && origin_of(parse) == BY_ENCLAVE && parse->prepFlags & TAKES_WRITE_LOCK)
        sqlite3BeginWriteOperation(parse, 0, 0);
    if (!parse->nErr && !parse->nested && parse->prepFlags & CHANGES_RULES)
        renameReloadSchema(parse, 0, 0);
    (sqlite3FinishCoding)(parse);
    if (parse->explain == 1 && parse->rc == SQLITE_DONE && parse->pVdbe && !parse->nested &&
        !db->mallocFailed)
        copy_explained_names(parse->pVdbe);
}
