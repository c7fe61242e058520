/* stepping.h (trusted, part of all.c): keeps a connection's statements from undoing one another, where one
 * runs beneath another or while another is half fetched. */
#pragma once

/* A write beside a half-fetched one would be committed only with that, so after it was answered. In a
 * transaction the statements' savepoints are a stack, so there it must be sure to end first, and ROLLBACK TO
 * cannot pass. */
static bool must_wait(const Vdbe *program)
{
    const sqlite3 *db = program->db;

    if (db->nVdbeWrite == !program->readOnly || (program->prepFlags & BY_WHOM) != BY_CLIENT)
        return false;
    return program->readOnly ? has_op(program->aOp, program->nOp, OP_Savepoint, SAVEPOINT_ROLLBACK)
                             : db->autoCommit || (program->nResColumn && db->nStatement);
}

static int fail_unrun(Vdbe *program, int code, const char *message)
{
    sqlite3VdbeError(program, "%s", message);
    program->rc = code;
    sqlite3VdbeHalt(program);
    return SQLITE_ERROR;
}

static int step_checked(Vdbe *program)
{
    sqlite3 *db = program->db;
    bool resumes_a_write = program->pResultRow && !program->readOnly;

    if (program->pResultRow && program->rc)
        return fail_unrun(
            program, program->rc,
            resumes_a_write
                ? "the statement was rolled back before all its rows were fetched"
                : "the schema was loaded again before all rows were fetched: run the statement again");
    if (!program->pc) {
        drop_marked_schemas(db);
        if (must_wait(program))
            return fail_unrun(
                program, SQLITE_ERROR,
                "another statement that writes still has rows to give: fetch or reset it first");
    }
    statement_depth++;

    int code = (sqlite3VdbeExec)(program);
    statement_depth--;
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return code;
    /* Others may have run since its last row, and undoing it alone undoes a part of what they did. */
    if (resumes_a_write && !db->autoCommit)
        force_rollback(db);
    /* That may have ended the transaction, and sha3_query would not say so. */
    if (statement_depth && program->rc == SQLITE_NOMEM)
        sqlite3OomFault(db);
    drop_undone_schemas(db);
    return code;
}

/* SQLite would let a half-fetched write succeed though it is undone, and after a failed commit let cursors go
 * on in tables that are gone. */
static void roll_back(sqlite3 *db, int trip)
{
    (sqlite3RollbackAll)(db, db->mDbFlags & DBFLAG_SchemaChange ? SQLITE_ABORT_ROLLBACK : trip);
    for (Vdbe *program = db->pVdbe; program; program = program->pVNext)
        if (is_half_fetched(program) && !program->readOnly) {
            program->rc = SQLITE_ABORT_ROLLBACK;
            program->iStatement = 0;
        }
}

void force_rollback(sqlite3 *db)
{
    sqlite3VtabRollback(db); /* or R*Tree's handle would count as a read, and keep the snapshot */
    db->nVdbeRead++;         /* as a ROLLBACK counts itself, so that a half-fetched read keeps its snapshot */
    roll_back(db, SQLITE_ABORT_ROLLBACK);
    db->nVdbeRead--;
    sqlite3CloseSavepoints(db);
    db->autoCommit = 1;
}

/* SQLite would turn "must stop" (1) back into "may finish" (2), with root pages that were rolled back. */
static void expire_statements(sqlite3 *db, int may_finish)
{
    for (Vdbe *program = db->pVdbe; program; program = program->pVNext)
        program->expired = may_finish && program->expired != 1 ? 2 : 1;
}

void forget_interrupt(sqlite3 *db)
{
    AtomicStore(&db->u1.isInterrupted, 0);
}

/* If SQLite cannot give the connection a LIKE of its own, it marks the one that all connections share. */
static void set_like(Parse *parse, int is_case_sensitive)
{
    sqlite3 *db = parse->db;

    if (db->nVdbeActive) {
        sqlite3ErrorMsg(parse,
                        "LIKE cannot change while a statement has rows to give: fetch or reset it first");
    } else if (sqlite3FindFunction(db, "like", 2, SQLITE_UTF8, 1) &&
               sqlite3FindFunction(db, "like", 3, SQLITE_UTF8, 1)) {
        (sqlite3RegisterLikeFunctions)(db, is_case_sensitive);
        expire_statements(db, 0);
    }
}
