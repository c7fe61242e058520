#include "policy/command.h"

#include <stdarg.h>

#include "policy/compiler.h"

#define SAVEPOINT "sqlshield_command"
#define NOTHING "SELECT 1 FROM main.sqlite_schema WHERE 0" /* which still checks the schema */

static ss_status run_text(struct connection *connection, unsigned flags, const char *sql,
                          struct ss_error *error)
{
    sqlite3_stmt *statement = NULL;
    int code = sql ? compile(connection->db, BY_ENCLAVE | flags, sql, -1, &statement, NULL) : SQLITE_NOMEM;

    if (!code)
        code = sqlite3_step(statement);

    ss_status status =
        code == SQLITE_DONE || code == SQLITE_ROW ? SS_OK : connection_explain(connection, code, error);
    if (status)
        error->offset = -1;
    sqlite3_finalize(statement);
    return status;
}

ss_status run_own(struct connection *connection, struct ss_error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);

    ss_status status = run_text(connection, 0, sql, error);
    sqlite3_free(sql);
    return status;
}

/* SQLite looks at the schema's version before it calls a table missing, and keeps no snapshot for that. It
 * does not say if it could not look, so the VFS is asked. */
ss_status update_rules(struct connection *connection, struct ss_error *error)
{
    connection->vfs.failure.status = SS_OK;

    ss_status status = run_text(connection, 0, "SELECT 1 FROM main.sqlite_missing", error);
    if (connection->vfs.failure.status) {
        *error = connection->vfs.failure;
        return error->status;
    }
    return status == SS_SQL && error->sqlite_code == SQLITE_ERROR ? SS_OK : status;
}

ss_status atomic_begin(struct atomic *atomic, struct connection *connection, bool writes,
                       struct ss_error *error)
{
    *atomic = (struct atomic){ connection, .is_outermost = sqlite3_get_autocommit(connection->db) };
    if (run_text(connection, 0, "SAVEPOINT " SAVEPOINT, error))
        return error->status;
    atomic->is_open = true;
    return run_text(connection, writes ? TAKES_WRITE_LOCK : 0, NOTHING, error);
}

ss_status atomic_end(struct atomic *atomic, ss_status status, struct ss_error *error)
{
    struct connection *connection = atomic->connection;
    struct ss_error ignored;

    if (!atomic->is_open || (!status && !(status = run_text(connection, 0, "RELEASE " SAVEPOINT, error))))
        return status;
    if (!sqlite3_get_autocommit(connection->db) &&
        (atomic->is_outermost ? run_text(connection, 0, "ROLLBACK", &ignored)
                              : run_text(connection, 0, "ROLLBACK TO " SAVEPOINT, &ignored) ||
                                    run_text(connection, 0, "RELEASE " SAVEPOINT, &ignored)))
        force_rollback(connection->db);
    return status;
}

rule_changer *choose_changer(struct scan *scan)
{
    if (!scan_sees(scan, "CREATE") && !scan_sees(scan, "DROP"))
        return scan_takes(scan, "GRANT") ? grant_rights : scan_takes(scan, "REVOKE") ? revoke_rights : NULL;
    return scan_takes_all(scan, "CREATE PROCEDURE")              ? create_procedure
           : scan_takes_all(scan, "CREATE OR REPLACE PROCEDURE") ? replace_procedure
           : scan_takes_all(scan, "DROP PROCEDURE")              ? drop_procedure
                                                                 : NULL;
}

ss_status publish_rules(struct connection *connection, struct ss_error *error)
{
    connection->policy.has_changed = true;
    return run_text(connection, CHANGES_RULES | TAKES_WRITE_LOCK, NOTHING, error);
}

ss_status change_rules(struct connection *connection, rule_changer *changer, const char *text,
                       const char **notice, struct ss_error *error)
{
    const struct policy *policy = &connection->policy;
    struct rule_change change = { scan_of(text), connection, NULL };
    struct change_counts counts = swap_change_counts(connection->db, NULL);
    struct atomic atomic;

    if (!policy->session.holds_key && policy->session.role != ROLE_OWNER) {
        ss_fail(error, SS_SQL, "permission denied: %s",
                policy->is_locked
                    ? "the database is locked, so that takes its owners' approval: see `sqlshield policy`"
                    : "only an owner may change grants and procedures");
        error->sqlite_code = SQLITE_AUTH;
        return SS_SQL;
    }

    ss_status status = atomic_begin(&atomic, connection, true, error);
    if (!status && !policy->rules.has_table)
        status = run_own(
            connection, error,
            "CREATE TABLE IF NOT EXISTS main." RULES_TABLE
            "(object TEXT COLLATE NOCASE, kind TEXT, part TEXT COLLATE "
            "NOCASE, grantee TEXT COLLATE NOCASE, author TEXT NOT NULL, sql TEXT NOT NULL, PRIMARY KEY "
            "(object, kind, part, grantee)) WITHOUT ROWID");
    if (!status && !(status = changer(&change, error)))
        status = publish_rules(connection, error);
    swap_change_counts(connection->db, &counts);
    *notice = status ? NULL : change.notice;
    return atomic_end(&atomic, status, error);
}

ss_status forget_grantee(struct connection *connection, const char *user, struct ss_error *error)
{
    const struct rules *rules = &connection->policy.rules;
    bool is_named = false;
    struct atomic atomic;

    if (update_rules(connection, error))
        return error->status;
    for (size_t i = 0; i < rules->count; i++)
        is_named |= sqlite3_stricmp(rules->list[i].grantee, user) == 0 && *user && *user != *EVERYONE;
    if (!is_named)
        return SS_OK;
    connection->vfs.will_write = true;

    ss_status status = atomic_begin(&atomic, connection, true, error);
    if (!status &&
        !(status = run_own(connection, error, "DELETE FROM main." RULES_TABLE " WHERE grantee = %Q", user)))
        status = publish_rules(connection, error);
    return atomic_end(&atomic, status, error);
}
