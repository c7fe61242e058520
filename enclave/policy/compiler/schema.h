/* schema.h (trusted, part of all.c): keeps the rules in step with the schema, within the statement that
 * changes it. */
#pragma once

#define GRANTS_ON " WHERE object = %Q AND kind NOT IN ('EXECUTE', 'PROCEDURE')"

/* SQLite loads its statistics at the end of each schema, within the same snapshot. */
static int load_rules(sqlite3 *db, int schema, int *failure)
{
    struct policy *policy = policy_of(db);

    if (!policy || schema != 0)
        return (sqlite3AnalysisLoad)(db, schema);

    bool was_suspended = policy->is_suspended;
    policy->is_suspended = true;

    int code = (sqlite3AnalysisLoad)(db, schema);
    policy->is_suspended = was_suspended;
    if (!failure)
        return code;
    policy->schema.is_known = false;

    int own = rules_load(&policy->rules, db, sqlite3FindTable(db, RULES_TABLE, "main") != NULL);
    return own ? *failure = own : code;
}

static bool has_grants_on(Parse *parse, const Table *table)
{
    const struct policy *policy = policy_of(parse->db);
    bool has_some = false;

    for (enum rule_kind kind = 0; policy && table && is_in_main(parse->db, table) && kind < RULE_EXECUTE;
         kind++)
        has_some |= find_grant(&policy->rules, NULL, kind, table->zName, NULL) != NULL;
    return has_some;
}

static void drop_grants(Parse *parse, const Table *table)
{
    if (has_grants_on(parse, table)) {
        sqlite3NestedParse(parse, "DELETE FROM main." RULES_TABLE GRANTS_ON, table->zName);
        parse->prepFlags |= CHANGES_RULES;
        policy_of(parse->db)->has_changed = true;
    }
}

/* Without a column, the table gets the name. Without a name, the column is dropped. */
static void move_grants(Parse *parse, SrcList *from, const Token *column, const Token *name)
{
    sqlite3 *db = parse->db;
    const Table *table = db->mallocFailed ? NULL : sqlite3LocateTableItem(parse, LOCATE_NOERR, from->a);

    if (!has_grants_on(parse, table))
        return;

    char *old_name = sqlite3NameFromToken(db, column), *new_name = sqlite3NameFromToken(db, name);
    sqlite3BeginWriteOperation(parse, 1, 0);
    if (!column)
        sqlite3NestedParse(parse, "UPDATE main." RULES_TABLE " SET object = %Q" GRANTS_ON, new_name,
                           table->zName);
    else if (name && new_name && *new_name)
        sqlite3NestedParse(parse,
                           "UPDATE main." RULES_TABLE " SET part = %Q" GRANTS_ON " AND part = nullif(%Q, '')",
                           new_name, table->zName, old_name);
    else /* a part of "" would be the whole table */
        sqlite3NestedParse(parse, "DELETE FROM main." RULES_TABLE GRANTS_ON " AND part = nullif(%Q, '')",
                           table->zName, old_name);
    policy_of(db)->has_changed = true;
    sqlite3DbFree(db, old_name);
    sqlite3DbFree(db, new_name);
}

/* Also for ADD COLUMN, whose copy of the table has lost the types of the earlier columns. */
static void check_new_table(Parse *parse, const Table *table)
{
    sqlite3 *db = parse->db;
    const struct actor *actor = actor_of(parse);
    bool is_by_writer = actor && actor->role != ROLE_OWNER && is_in_main(db, table);
    bool adds_secrets = sqlite3_strnicmp(table->zName, "sqlite_altertab_", 16) == 0
                            ? has_encrypted_type(&table->aCol[table->nCol - 1])
                            : has_secrets(table);

    if (adds_secrets && !policy_encrypts(policy_of(db)))
        deny(parse,
             "this database is only authenticated, so it cannot hold a column of an enc_ type: encrypt it "
             "first, with PRAGMA vme_mode = 'CFI'");
    if (adds_secrets && is_by_writer)
        deny(parse, "permission denied: only an owner may add an encrypted column");
    if (is_by_writer && main_has_secrets(db) &&
        (sqlite3HashFind(&db->aModule, table->zName) || sqlite3_strnicmp(table->zName, "pragma_", 7) == 0))
        deny(parse, "permission denied: %s would hide a built-in table from procedures: choose another name",
             table->zName);
    for (const FKey *key = table->u.tab.pFKey; key; key = key->pNextFrom) {
        const Table *parent = sqlite3FindTable(db, key->zTo, "main");

        /* SQLite has one count of violations, so a temporary table's could cancel those of a real one. */
        if (key->isDeferred && actor && actor->role == ROLE_MEMBER)
            deny(parse, "permission denied: a member's foreign key cannot be deferred");
        if (is_by_writer && parent && has_secrets(parent))
            deny(parse, "permission denied: only an owner may refer to %s, which has encrypted columns",
                 key->zTo);
    }
}

struct found_table find_table(sqlite3 *db, const char *name, const char *column)
{
    const Table *table = sqlite3FindTable(db, name, "main");
    int index = table ? column_named(table, column) : -1;

    if (!table)
        return (struct found_table){ sqlite3StrICmp(name, KV_TABLE) == 0 ? KV_TABLE : NULL,
                                     .is_virtual = true };
    return (struct found_table){ table->zName, index < 0 ? NULL : table->aCol[index].zCnName, IsView(table),
                                 IsVirtual(table) };
}
