/* statements.h (trusted, part of all.c): the authorizer, which judges each kind of statement. */
#pragma once

static int authorize_data(Parse *parse, int action, Table *table, const char *column)
{
    const struct actor *actor = actor_of(parse);
    int verdict = SQLITE_OK;

    if (action != SQLITE_READ && sqlite3StrICmp(table->zName, RULES_TABLE) == 0)
        return deny(parse, RULES_TABLE " is changed only by GRANT, REVOKE, and CREATE or DROP PROCEDURE");
    /* SQLite asks about the schema's table before it says what it is to do there; no SQL can write it. */
    if (!is_restricted(parse) || table->tnum == SCHEMA_ROOT ||
        (!parse->pToplevel && parse->prepFlags & IS_UPKEEP))
        return SQLITE_OK;
    if (action == SQLITE_READ && check_statistics(parse, table))
        return SQLITE_DENY;
    /* One that is used but not read comes with an empty name; locate_source has judged that. */
    if (action == SQLITE_READ)
        return *column || column_named(table, column) >= 0
                   ? check_read(parse, actor, table, column_named(table, column))
                   : SQLITE_OK;
    /* Its triggers get all of a view's columns, and UPDATE … FROM fetches them without naming any. */
    for (int i = 0; action == SQLITE_UPDATE && grant_on_view(parse->db, actor, table, NULL) &&
                    i < table->nCol && !verdict;
         i++)
        verdict = check_read(parse, actor, table, i);
    /* A virtual table's module may take any write for any other. */
    for (enum rule_kind kind = RULE_INSERT; IsVirtual(table) && kind <= RULE_DELETE && !verdict; kind++)
        verdict = check_write(parse, actor, kind, table, "");
    if (verdict || actor->role != ROLE_MEMBER)
        return verdict;
    if (action == SQLITE_INSERT)
        return check_insert(parse, actor, table);
    return action == SQLITE_UPDATE ? check_update(parse, actor, table, column)
                                   : check_write(parse, actor, RULE_DELETE, table, "");
}

/* One about a table that the member cannot see answers nothing, as for one that does not exist. */
static int authorize_members_pragma(Parse *parse, const char *name, const char *argument, const char *schema)
{
    static const char *const readable[] = {
        "collation_list", "compile_options", "data_version",   "database_list",
        "encoding",       "foreign_keys",    "function_list",  "ignore_check_constraints",
        "module_list",    "page_size",       "schema_version", "synchronous",
        "user_version",   "vme_mode",        "vme_warm_size",  NULL
    };
    static const char *const on_a_table[] = { "foreign_key_list", "index_list", "table_info", "table_xinfo",
                                              NULL };
    static const char *const on_an_index[] = { "index_info", "index_xinfo", NULL };
    static const char *const settable[] = { "busy_timeout", "table_list", NULL };
    sqlite3 *db = parse->db;

    if (is_among(name, settable) || (!argument && is_among(name, readable)))
        return SQLITE_OK;
    if (sqlite3StrICmp(name, "foreign_keys") == 0) /* they stay on; dumps and imports all try this */
        return SQLITE_IGNORE;
    if (!argument || (!is_among(name, on_a_table) && !is_among(name, on_an_index)))
        return deny(parse, "permission denied: a member may not use PRAGMA %.60s%s", name,
                    argument ? " with a value" : "");
    if (sqlite3ReadSchema(parse))
        return SQLITE_IGNORE;
    sqlite3CodeVerifySchema(parse, 0);

    const Index *index = is_among(name, on_an_index) ? sqlite3FindIndex(db, argument, schema) : NULL;
    const struct actor *member = &policy_of(db)->session;
    return (index ? is_visible(db, member, index->pTable) : is_visible_by_name(db, member, argument, schema))
               ? SQLITE_OK
               : SQLITE_IGNORE;
}

/* A procedure or a granted view may read encrypted columns. A writer who could change what it names could
 * make it give them away. */
static int authorize_schema_change(Parse *parse, int action, const char *table, const char *schema)
{
    sqlite3 *db = parse->db;
    const struct actor *actor = actor_of(parse);
    bool makes_index = action == SQLITE_CREATE_INDEX || action == SQLITE_CREATE_TEMP_INDEX;
    bool makes_table = action == SQLITE_CREATE_TABLE || action == SQLITE_CREATE_TEMP_TABLE;
    bool runs_code = action == SQLITE_CREATE_TRIGGER || action == SQLITE_CREATE_TEMP_TRIGGER ||
                     action == SQLITE_CREATE_VTABLE || action == SQLITE_ALTER_TABLE;

    if (!makes_table) /* which may come with a SELECT */
        parse->prepFlags |= IS_UPKEEP;
    if (actor && sqlite3ReadSchema(parse))
        return SQLITE_IGNORE; /* with that error */
    if (!is_restricted(parse) || actor->role == ROLE_OWNER || origin_of(parse) == BY_MODULE)
        return SQLITE_OK;
    if (actor->role == ROLE_MEMBER)
        return sqlite3FindDbName(db, schema) == 1 && !runs_code && action != SQLITE_ANALYZE
                   ? SQLITE_OK
                   : deny(parse, "permission denied: a member may create and drop only temporary tables, "
                                 "indexes and views");

    const Table *indexed = makes_index ? sqlite3FindTable(db, table, schema) : NULL;
    if (sqlite3FindDbName(db, schema) != 0 || makes_table || action == SQLITE_ANALYZE ||
        action == SQLITE_REINDEX || (makes_index && !(indexed && has_secrets(indexed))))
        return SQLITE_OK;
    return deny(
        parse,
        "permission denied: in a database with encrypted columns a writer may add tables, and index those "
        "that have none. Other changes of the schema take an owner");
}

int policy_authorize(sqlite3 *db, int action, const char *first, const char *second, const char *schema)
{
    Parse *parse = db->pParse;
    bool is_member = policy_of(db)->session.role == ROLE_MEMBER;

    if (is_exempt(parse))
        return SQLITE_OK;
    switch (action) {
    case SQLITE_FUNCTION: /* FTS4's, which writes */
        return is_member && origin_of(parse) == BY_CLIENT && !is_in_trigger(parse) &&
                       sqlite3StrICmp(second, "optimize") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return SQLITE_OK;
    case SQLITE_READ:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE: {
        Table *table =
            schema && sqlite3FindDbName(db, schema) == 0 ? sqlite3FindTable(db, first, schema) : NULL;

        return table ? authorize_data(parse, action, table, second) : SQLITE_OK;
    }
    case SQLITE_PRAGMA:
        if (sqlite3StrICmp(first, "foreign_key_check") != 0) /* which names the rows that hold a value */
            parse->prepFlags |= IS_UPKEEP;
        return is_member ? authorize_members_pragma(parse, first, second, schema) : SQLITE_OK;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
        return is_member ? deny(parse, "permission denied: a member may not ATTACH") : SQLITE_OK;
    default:
        return authorize_schema_change(parse, action, second, action == SQLITE_ALTER_TABLE ? first : schema);
    }
}
