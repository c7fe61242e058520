/* stepping.h (trusted, part of all.c): keeps a connection's statements from undoing one another, where one
 * runs beneath another or while another is half fetched. */
#pragma once

/* SQLite would commit it only with the other, so it would be answered before it is safe. */
static bool waits_for_anothers_commit(const Vdbe *program)
{
    return !program->readOnly && program->db->autoCommit && program->db->nVdbeWrite > 1 &&
           (program->prepFlags & BY_WHOM) == BY_CLIENT;
}

static int refuse_to_start(Vdbe *program)
{
    sqlite3VdbeError(program, "another statement that writes still has rows to give: fetch or reset it "
                              "first, or run both in a transaction");
    program->rc = SQLITE_ERROR;
    sqlite3VdbeHalt(program);
    return SQLITE_ERROR;
}

static int step_checked(Vdbe *program)
{
    sqlite3 *db = program->db;
    bool resumes_a_write = program->pResultRow && !program->readOnly;

    if (!program->pc) {
        drop_marked_schemas(db);
        if (waits_for_anothers_commit(program))
            return refuse_to_start(program);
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
        sqlite3ExpirePreparedStatements(db, 0);
    }
}
