/* rights.h (trusted, part of all.c): whose rights a statement is compiled with, and what they cover. */
#pragma once

/* In a Parse's flags alone: the statement reads tables to build or check them, and returns none of their
 * data. */
enum {
    IS_UPKEEP = 0x08
};

static bool is_in_main(const sqlite3 *db, const Table *table)
{
    return table->pSchema == db->aDb[0].pSchema;
}

static unsigned origin_of(Parse *parse)
{
    return sqlite3ParseToplevel(parse)->prepFlags & BY_WHOM;
}

static bool is_in_trigger(Parse *parse)
{
    return parse->pToplevel && policy_of(parse->db)->trigger_depth;
}

/* Its text is SQLite's own or ours, or it is only being looked at. */
static bool is_exempt(Parse *parse)
{
    const struct policy *policy = policy_of(parse->db);

    return !policy || parse->db->init.busy || parse->eParseMode || parse->nested ||
           parse->db->mDbFlags & DBFLAG_Vacuum || policy->is_suspended || origin_of(parse) == BY_ENCLAVE;
}

/* NULL if no rule binds it. Any writer may have made a trigger or a virtual table, so those get a writer's
 * rights, whoever sets them off. */
static const struct actor *actor_of(Parse *parse)
{
    static const struct actor any_writer = { .role = ROLE_WRITER }, nobody = { .role = ROLE_MEMBER };
    const struct policy *policy = policy_of(parse->db);

    if (is_exempt(parse) || policy->session.holds_key)
        return NULL;
    if (policy->names_temporary_view)
        return &policy->session;
    if (origin_of(parse) == BY_MODULE || is_in_trigger(parse))
        return &any_writer;
    if (origin_of(parse) == BY_CLIENT)
        return &policy->session;
    return !policy->definer ? &nobody : policy->definer->holds_key ? NULL : policy->definer;
}

/* A refusal may rest on rules that have since changed, so SQLite is to look, and then to try again. */
__attribute__((format(printf, 2, 3))) static int deny(Parse *parse, const char *format, ...)
{
    struct ss_error *denial = policy_of(parse->db)->denial;
    va_list arguments;

    va_start(arguments, format);
    if (parse->rc != SQLITE_AUTH)
        sqlite3_vsnprintf(sizeof denial->message, denial->message, format, arguments);
    va_end(arguments);
    sqlite3ErrorMsg(parse, "%s", denial->message);
    parse->rc = SQLITE_AUTH;
    sqlite3ParseToplevel(parse)->checkSchema = 1;
    return SQLITE_DENY;
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && sqlite3StrICmp(name, *names) != 0)
        names++;
    return *names;
}

static bool has_encrypted_type(Column *column)
{
    static const char *const types[] = { "enc_int4", "enc_float4", "enc_text", "enc_timestamp" };
    const char *type = sqlite3ColumnType(column, "");

    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (sqlite3_strnicmp(type, types[i], sqlite3Strlen30(types[i])) == 0 &&
            !IdChar(type[strlen(types[i])]))
            return true;
    return false;
}

static bool has_secrets(const Table *table)
{
    for (int i = 0; IsOrdinaryTable(table) && i < table->nCol; i++)
        if (has_encrypted_type(&table->aCol[i]))
            return true;
    return false;
}

static int stop_at_possible_secret(Walker *walker, Expr *e)
{
    Column *column = e->op == TK_COLUMN && e->iColumn >= 0 ? &walker->u.pTab->aCol[e->iColumn] : NULL;

    return column && (has_encrypted_type(column) || column->colFlags & COLFLAG_GENERATED) ? WRC_Abort
                                                                                          : WRC_Continue;
}

/* A generated column is one too if it may be made from one. */
static bool is_secret(Table *table, int index)
{
    Column *column = &table->aCol[index];
    Walker walker = { .xExprCallback = stop_at_possible_secret, .u.pTab = table };

    return IsOrdinaryTable(table) &&
           (has_encrypted_type(column) || (column->colFlags & COLFLAG_GENERATED && has_secrets(table) &&
                                           sqlite3WalkExpr(&walker, sqlite3ColumnExpr(table, column))));
}

static bool schema_has_secrets(const Schema *schema)
{
    for (HashElem *entry = sqliteHashFirst(&schema->tblHash); entry; entry = sqliteHashNext(entry))
        if (has_secrets(sqliteHashData(entry)))
            return true;
    return false;
}

bool has_encrypted_columns(sqlite3 *db, const char *schema)
{
    int index = sqlite3FindDbName(db, schema);

    return index >= 0 && schema_has_secrets(db->aDb[index].pSchema);
}

static bool main_has_secrets(sqlite3 *db)
{
    struct policy *policy = policy_of(db);
    const Schema *schema = db->aDb[0].pSchema;

    if (!policy->schema.is_known || policy->schema.cookie != schema->schema_cookie) {
        policy->schema.is_known = true;
        policy->schema.cookie = schema->schema_cookie;
        policy->schema.has_secrets = schema_has_secrets(schema);
    }
    return policy->schema.has_secrets;
}

/* False if the actor's role covers all the data, which spares the statement any further check. */
static bool is_restricted(Parse *parse)
{
    const struct actor *actor = actor_of(parse);

    return actor && (actor->role == ROLE_MEMBER || main_has_secrets(parse->db));
}

/* `column` is as for find_grant. A reader's writes are stopped at the file. */
static bool may(sqlite3 *db, const struct actor *actor, enum rule_kind kind, const Table *table,
                const char *column)
{
    const struct rules *rules = &policy_of(db)->rules;

    return actor->role != ROLE_MEMBER || find_grant(rules, actor->user, kind, table->zName, column) ||
           find_grant(rules, actor->user, kind, table->zName, "");
}

bool has_kv_grant(sqlite3 *db, const char *user, enum rule_kind kind)
{
    return !sqlite3FindTable(db, KV_TABLE, "main") &&
           find_grant(&policy_of(db)->rules, user, kind, KV_TABLE, "");
}

static bool may_write(sqlite3 *db, const struct actor *actor, const Table *table)
{
    return may(db, actor, RULE_INSERT, table, NULL) || may(db, actor, RULE_UPDATE, table, NULL) ||
           may(db, actor, RULE_DELETE, table, NULL);
}

/* If there is one, the session reads the view with its author's rights. */
static const struct policy_rule *grant_on_view(sqlite3 *db, const struct actor *actor, const Table *table,
                                               const char *column)
{
    const struct policy *policy = policy_of(db);

    return IsView(table) && actor == &policy->session
               ? find_grant(&policy->rules, actor->user, RULE_SELECT, table->zName, column)
               : NULL;
}

/* A negative index is the rowid. */
static bool may_read(sqlite3 *db, const struct actor *actor, Table *table, int index)
{
    index = index < 0 ? table->iPKey : index;

    const char *column = index < 0 ? NULL : table->aCol[index].zCnName;
    if (column && is_secret(table, index))
        return *column && find_grant(&policy_of(db)->rules, actor->user, RULE_SELECT, table->zName, column);
    if (grant_on_view(db, actor, table, NULL)) /* which may show more than the role covers */
        return grant_on_view(db, actor, table, column) || grant_on_view(db, actor, table, "");
    return may(db, actor, RULE_SELECT, table, column);
}

static bool may_read_all(sqlite3 *db, const struct actor *actor, Table *table)
{
    for (int i = 0; i < table->nCol; i++)
        if (!may_read(db, actor, table, i))
            return false;
    return true;
}

static bool is_kept_from_some(sqlite3 *db, const struct actor *actor)
{
    const Schema *schema = db->aDb[0].pSchema;

    for (HashElem *entry = sqliteHashFirst(&schema->tblHash); entry; entry = sqliteHashNext(entry))
        if (has_secrets(sqliteHashData(entry)) && !may_read_all(db, actor, sqliteHashData(entry)))
            return true;
    return actor->role == ROLE_MEMBER;
}

bool is_kept_from_data(sqlite3 *db)
{
    const struct actor *session = &policy_of(db)->session;

    return !session->holds_key && is_kept_from_some(db, session);
}

static int check_read(Parse *parse, const struct actor *actor, Table *table, int index)
{
    if (may_read(parse->db, actor, table, index))
        return SQLITE_OK;
    index = index < 0 ? table->iPKey : index;

    const char *column = index < 0 ? "rowid" : table->aCol[index].zCnName;
    if (index >= 0 && is_secret(table, index) && !*actor->user)
        return deny(parse, "permission denied: a trigger or a virtual table cannot read an encrypted column: "
                           "use a procedure");
    return deny(parse, "permission denied: %s %s.%s takes GRANT SELECT (%s) ON %s",
                index >= 0 && is_secret(table, index) ? "the encrypted column" : "reading", table->zName,
                column, column, table->zName);
}

static bool is_dbstat(const Table *table)
{
    return IsVirtual(table) && sqlite3StrICmp(table->u.vtab.azArg[0], "dbstat") == 0;
}

/* These tell of the sizes and the spread of all values. R*Tree reads sqlite_stat1 as it is connected. */
static int check_statistics(Parse *parse, const Table *table)
{
    sqlite3 *db = parse->db;
    bool describes_all = is_dbstat(table) || (is_in_main(db, table) && (!db->pVtabCtx || parse->pToplevel) &&
                                              sqlite3_strnicmp(table->zName, "sqlite_stat", 11) == 0);

    return describes_all && is_kept_from_some(db, actor_of(parse))
               ? deny(parse,
                      "permission denied: %s tells of every column, so it takes the right to read them all",
                      table->zName)
               : SQLITE_OK;
}
