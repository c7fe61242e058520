/* grant.c (trusted): GRANT and REVOKE. A statement is three lists, and acts on each of their combinations. */
#include <string.h>

#include "policy/command.h"
#include "policy/compiler.h"

struct granting {
    struct rule_change *change;
    bool revokes;
    struct scan objects, grantees;
    bool has_deleted;
    /* The combination at hand. */
    enum rule_kind kind;
    struct name column, object, grantee;
};

static const char LIST_OF_PRIVILEGES[] = "SELECT, INSERT, UPDATE, DELETE, EXECUTE or ALL";

/* A view must compile with the rights that it will run with. */
static ss_status try_view(const struct granting *granting, struct ss_error *error)
{
    struct connection *connection = granting->change->connection;
    char *sql = sqlite3_mprintf("SELECT * FROM main.\"%w\"", granting->object.text);
    sqlite3_stmt *rows = NULL;

    connection->policy.definer = &connection->policy.session;

    int code = sql ? compile(connection->db, granting->kind == RULE_SELECT ? BY_DEFINER : BY_ENCLAVE, sql, -1,
                             &rows, NULL)
                   : SQLITE_NOMEM;
    ss_status status = code ? connection_explain(connection, code, error) : SS_OK;
    connection->policy.definer = NULL;
    error->offset = -1;
    sqlite3_finalize(rows);
    sqlite3_free(sql);
    return status;
}

static void respell(struct name *name, const char *spelling)
{
    sqlite3_snprintf(sizeof name->text, name->text, "%s", spelling);
}

static ss_status find_target(struct granting *granting, struct ss_error *error)
{
    struct connection *connection = granting->change->connection;
    const char *object = granting->object.text, *column = granting->column.text;

    if (granting->kind == RULE_EXECUTE) {
        const struct policy_rule *procedure = find_procedure(&connection->policy.rules, object);

        if (!procedure)
            return ss_fail(error, SS_SQL, "no such procedure: %.255s", object);
        respell(&granting->object, procedure->object);
        return SS_OK;
    }
    if (!granting->revokes && find_table(connection->db, object, "").is_view && try_view(granting, error))
        return error->status;

    struct found_table table = find_table(connection->db, object, column);
    if (!table.name || sqlite3_strnicmp(object, "sqlite_", 7) == 0)
        return ss_fail(error, SS_SQL, "no such table or view: %.255s", object);
    if (*column && table.is_virtual)
        return ss_fail(error, SS_SQL,
                       "a virtual table can be searched by any of its columns: name %.255s as a whole",
                       object);
    if (*column && !table.column && !(granting->revokes && table.is_view))
        return ss_fail(error, SS_SQL, "no such column: %.255s.%.255s", object, column);
    respell(&granting->object, table.name);
    if (*column && table.column)
        respell(&granting->column, table.column);
    return SS_OK;
}

static ss_status apply(struct granting *granting, struct ss_error *error)
{
    struct connection *connection = granting->change->connection;
    const struct policy *policy = &connection->policy;
    const char *grantee = granting->grantee.text, *kind = rule_kind_names[granting->kind];
    enum role role = strcmp(grantee, EVERYONE) == 0 ? ROLE_MEMBER : ROLE_NONE;

    if (!role && policy->find_role && policy->find_role(policy, grantee, &role, error))
        return error->status;
    if (role && policy->is_locked)
        role = ROLE_MEMBER;
    if (!granting->revokes && !role)
        return ss_fail(error, SS_SQL, "no such user: %.255s. Add them first, with `sqlshield user add`",
                       grantee);
    if (!granting->revokes && role == ROLE_READER && granting->kind != RULE_SELECT &&
        granting->kind != RULE_EXECUTE)
        return ss_fail(error, SS_SQL, "%.255s is a reader, whose sessions never write: make them a member",
                       grantee);
    if (!granting->revokes)
        return run_own(connection, error, "REPLACE INTO main." RULES_TABLE " VALUES (%Q, %Q, %Q, %Q, %Q, '')",
                       granting->object.text, kind, granting->column.text, grantee,
                       policy->session.holds_key ? "" : policy->session.user);
    if (run_own(connection, error,
                "DELETE FROM main." RULES_TABLE
                " WHERE object = %Q AND kind = %Q AND %Q COLLATE NOCASE IN ('', part) AND grantee = %Q",
                granting->object.text, kind, granting->column.text, grantee))
        return error->status;
    granting->has_deleted |= sqlite3_changes(connection->db) > 0;
    connection->policy.has_revoked = true;
    if (role && role != ROLE_MEMBER && granting->kind != RULE_EXECUTE && !*granting->column.text)
        granting->change->notice = "a role's rights stay: only a member has nothing but grants";
    else if (*grantee != *EVERYONE &&
             find_grant(&policy->rules, EVERYONE, granting->kind, granting->object.text, NULL))
        granting->change->notice = "a grant to PUBLIC stays, and covers every user";
    else if (*granting->column.text &&
             find_grant(&policy->rules, grantee, granting->kind, granting->object.text, ""))
        granting->change->notice =
            "the grant on the whole stays, and covers every column that is not encrypted";
    return SS_OK;
}

static struct name scan_grantee(struct scan *scan)
{
    if (scan_takes(scan, "PUBLIC"))
        return (struct name){ EVERYONE };

    struct scan start = *scan;
    struct name name = scan_name(scan, "a user or PUBLIC");
    if (*name.text == *EVERYONE || scan_sees(scan, ".") || scan_sees(scan, "-") || *scan->token == '@') {
        *scan = start;
        scan->expected = "a user's name, in double quotes if it holds . - or @";
    }
    return name;
}

static ss_status apply_to_all(struct granting *granting, struct ss_error *error)
{
    struct scan objects = granting->objects;

    if (!granting->change->connection)
        return SS_OK;
    do {
        struct scan grantees = granting->grantees;

        granting->object = scan_object(&objects, "");
        if (find_target(granting, error))
            return error->status;
        do {
            granting->grantee = scan_grantee(&grantees);
            if (apply(granting, error))
                return error->status;
        } while (scan_takes(&grantees, ","));
    } while (scan_takes(&objects, ","));
    return SS_OK;
}

static ss_status take_privilege(struct granting *granting, struct scan *scan, struct ss_error *error)
{
    granting->column = (struct name){ "" };
    for (granting->kind = 0;
         granting->kind < RULE_PROCEDURE && !scan_takes(scan, rule_kind_names[granting->kind]);)
        granting->kind++;
    if (granting->kind == RULE_PROCEDURE) {
        scan->expected = scan->expected ? scan->expected : LIST_OF_PRIVILEGES;
        return SS_OK;
    }
    if (granting->kind >= RULE_DELETE || !scan_takes(scan, "("))
        return apply_to_all(granting, error);
    do {
        granting->column = scan_name(scan, "a column");
        if (apply_to_all(granting, error))
            return error->status;
    } while (scan_takes(scan, ","));
    scan_requires(scan, ")");
    return SS_OK;
}

static ss_status take_privileges(struct granting *granting, struct scan *scan, bool on_procedures,
                                 struct ss_error *error)
{
    ss_status status = SS_OK;

    if (!scan_takes(scan, "ALL")) {
        do
            status = take_privilege(granting, scan, error);
        while (!status && scan_takes(scan, ","));
        return status;
    }
    scan_takes(scan, "PRIVILEGES");
    for (granting->kind = 0; granting->kind < RULE_PROCEDURE && !status; granting->kind++)
        if ((granting->kind == RULE_EXECUTE) == on_procedures)
            status = apply_to_all(granting, error);
    return status;
}

/* The first pass, with no connection, finds where the lists are. */
static ss_status change_rights(struct rule_change *change, bool revokes, struct ss_error *error)
{
    struct scan *scan = &change->scan, privileges = *scan;
    struct granting granting = { .change = &(struct rule_change){ .notice = NULL }, .revokes = revokes };

    take_privileges(&granting, scan, false, error);
    scan_requires(scan, "ON");

    bool on_procedures = scan_takes(scan, "PROCEDURE");
    if (!on_procedures && !scan_takes(scan, "TABLE"))
        scan_takes(scan, "VIEW");
    granting.objects = *scan;
    do
        scan_object(scan, "a table, view or procedure");
    while (scan_takes(scan, ","));
    scan_requires(scan, revokes ? "FROM" : "TO");
    granting.grantees = *scan;
    do
        scan_grantee(scan);
    while (scan_takes(scan, ","));
    granting.change = change;
    granting.column = (struct name){ "" };
    if (scan_end(scan, error) || take_privileges(&granting, &privileges, on_procedures, error))
        return error->status;
    if (revokes && !granting.has_deleted && !change->notice)
        change->notice = "nothing was revoked, since there was no such grant: see sqlshield_grants";
    return SS_OK;
}

ss_status grant_rights(struct rule_change *change, struct ss_error *error)
{
    return change_rights(change, false, error);
}

ss_status revoke_rights(struct rule_change *change, struct ss_error *error)
{
    return change_rights(change, true, error);
}
