/* reloading.h (trusted, part of all.c): sees that a schema which was rolled back is not kept, and that one
 * which is dropped is not used.
 *
 * SQLite knows a schema by a number that counts its changes. A change that is rolled back gives its number to
 * the next, so a connection that kept it would take its old rules and root pages for the file's. */
#pragma once

_Thread_local unsigned statement_depth; /* how many are running, one beneath the other */

static bool is_writing(sqlite3 *db)
{
    return sqlite3_txn_state(db, NULL) == SQLITE_TXN_WRITE;
}

/* To stop one, give it an `rc`, which step_checked finds. */
static bool is_half_fetched(const Vdbe *program)
{
    return program->eVdbeState == VDBE_RUN_STATE && program->pResultRow && !program->rc;
}

static bool is_undone(const Db *file)
{
    u32 cookie;

    if (sqlite3BtreeTxnState(file->pBt) != SQLITE_TXN_WRITE)
        return false;
    sqlite3BtreeGetMeta(file->pBt, BTREE_SCHEMA_VERSION, &cookie);
    return cookie != (u32)file->pSchema->schema_cookie;
}

/* SQLite only marks a schema that is to go while it is in use, and may never come back to it. */
static void drop_marked_schemas(sqlite3 *db)
{
    for (int i = 0; i < db->nDb && !statement_depth && !db->pParse && !db->init.busy; i++)
        if (DbHasProperty(db, i, DB_ResetWanted))
            sqlite3ResetOneSchema(db, i);
}

/* After a statement has failed. SQLite keeps the schema if it rolls back only that statement, or does so
 * while it loads one. */
static void drop_undone_schemas(sqlite3 *db)
{
    for (int i = 0; db->mDbFlags & DBFLAG_SchemaChange && i < db->nDb; i++)
        if (!is_writing(db) || is_undone(&db->aDb[i]))
            DbSetProperty(db, i, DB_ResetWanted);
    drop_marked_schemas(db);
}

/* SQLite would forget that the transaction has changed the schema, which it then loads again. */
static void reset_schemas(sqlite3 *db)
{
    u32 is_changed = db->mDbFlags & DBFLAG_SchemaChange;

    (sqlite3ResetAllSchemasOfConnection)(db);
    if (is_writing(db))
        db->mDbFlags |= is_changed;
}

static bool uses_shadow_tables(const Vdbe *program)
{
    for (const Op *op = program->aOp; op < program->aOp + program->nOp; op++)
        if (op->p4type == P4_VTAB && (sqlite3_strnicmp(op->p4.pVtab->pMod->zName, "fts", 3) == 0 ||
                                      sqlite3_strnicmp(op->p4.pVtab->pMod->zName, "rtree", 5) == 0))
            return true;
    return false;
}

/* Such a module finds its tables, and itself, by name. Once the schema is dropped, a half-fetched read would
 * find others. */
static void stop_modules_readers(sqlite3 *db)
{
    for (Vdbe *program = db->pVdbe; program; program = program->pVNext)
        if (is_half_fetched(program) && program->readOnly && uses_shadow_tables(program))
            program->rc = SQLITE_ABORT;
}

/* The check of a STRICT table's types reads the schema as it runs, when a nested
 * statement may have dropped that. So it gets a copy. */
static void copy_checked_types(Vdbe *program)
{
    sqlite3 *db = program->db;
    Op *check = sqlite3VdbeGetLastOp(program);

    if (!db->mallocFailed && check->opcode == OP_MakeRecord)
        check--;
    if (db->mallocFailed || check->opcode != OP_TypeCheck || check->p4type != P4_TABLE)
        return;

    const Table *table = check->p4.pTab;
    Table *copy = sqlite3DbMallocZero(db, sizeof *copy);
    if (!copy)
        return;
    *copy = (Table){ .zName = sqlite3DbStrDup(db, table->zName),
                     .aCol = sqlite3DbMallocZero(db, (u64)table->nCol * sizeof(Column)),
                     .nCol = table->nCol,
                     .nTabRef = 1 };
    for (int i = 0; copy->aCol && i < table->nCol; i++) {
        copy->aCol[i] = table->aCol[i];
        copy->aCol[i].zCnName = sqlite3DbStrDup(db, table->aCol[i].zCnName);
    }
    check->p4.pTab = copy;
    check->p4type = P4_TABLEREF;
}

static void copy_names(sqlite3 *db, Op *ops, int count)
{
    for (Op *op = ops; op < ops + count; op++)
        if (op->p4type == P4_TABLE || op->p4type == P4_STATIC) {
            op->p4.z = sqlite3DbStrDup(db, op->p4type == P4_TABLE ? op->p4.pTab->zName : op->p4.z);
            op->p4type = P4_DYNAMIC;
        }
}

/* EXPLAIN prints names from the schema, and never checks that it is still there. */
static void copy_explained_names(Vdbe *program)
{
    copy_names(program->db, program->aOp, program->nOp);
    for (SubProgram *trigger = program->pProgram; trigger; trigger = trigger->pNext)
        copy_names(program->db, trigger->aOp, trigger->nOp);
}
