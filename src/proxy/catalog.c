/* catalog.c (untrusted): the relations whose names start with _ are helpers. So do their columns' names, so
 * that none hides a column of the query into which a function is expanded. */
#include "proxy/catalog.h"

#include <string.h>

#include <sqlite3.h>

#include "text/exact_literal.h"

/* An object's OID is its row in sqlite_schema, above PostgreSQL's own. Keys have no row there. */
#define FIRST_OID "16384"
#define PRIMARY_KEY_OIDS "1000000000"
#define FOREIGN_KEY_OIDS "2000000000"
#define PUBLIC_OID "2200"

static const struct pg_function functions[] = {
    { "version",
      "'PostgreSQL " PG_VERSION " (sqlshield " SQLSHIELD_VERSION
      ", with the SQL of SQLite ' || sqlite_version() || ')'",
      false },
    { "current_schema", "'public'", true },
    { "current_database", "#d", false },
    { "current_catalog", "#d", true },
    { "current_user", "current_user()", true },
    { "current_role", "current_user()", true },
    { "session_user", "current_user()", true },
    { "current_setting", "#s", false },
    { "pg_backend_pid", "#n", false },
    { "pg_is_in_recovery", "0", false },
    { "pg_get_userbyid", "current_user()", false },
    { "pg_table_is_visible", "1", false },
    { "pg_type_is_visible", "1", false },
    { "pg_encoding_to_char", "'UTF8'", false },
    { "pg_get_expr", "#1", false },
    { "format_type", "SELECT _name FROM _types WHERE _oid = (#1)", false },
    { "pg_get_indexdef", "SELECT _definition FROM _indexes WHERE _oid = (#1)", false },
    { "pg_get_constraintdef", "SELECT _definition FROM _constraints WHERE _oid = (#1)", false },
    { "pg_get_viewdef", "SELECT _sql FROM _objects WHERE _oid = (#1)", false },
    /* There are no comments, access lists or sizes. */
    { "obj_description", "NULL", false },
    { "col_description", "NULL", false },
    { "shobj_description", "NULL", false },
    { "array_to_string", "#1", false },
    { "pg_table_size", "NULL", false },
    { "pg_size_pretty", "#1", false },
};

/* Each uses only those before it. One without a definition is made from a table in C. */
static const struct relation {
    const char *name, *columns, *definition;
} relations[] = {
    { "_types", "_oid, _short_name, _name, _size", NULL },
    { "_declarations", "_place, _word, _type", NULL },
    { "pg_settings", "name, setting", NULL },
    { "_database", "_name", NULL },
    { "_objects", "_oid, _kind, _name, _table, _sql",
      "SELECT CAST(" FIRST_OID " + rowid AS INTEGER), type, name, tbl_name, sql FROM sqlite_schema" },
    { "_tables", "_oid, _kind, _name, _sql",
      "SELECT _oid, _kind, _name, _sql FROM _objects WHERE _kind IN ('table', 'view') "
      "AND _name NOT GLOB 'sqlite_*'" },
    { "_columns",
      "_table_oid, _table, _number, _name, _type, _is_required, _default, _key_place, _is_generated",
      "SELECT _oid, _name, cid + 1, name, coalesce((SELECT _type FROM _declarations "
      "WHERE instr(upper(type), _word) ORDER BY _place), 25), \"notnull\" OR pk, dflt_value, pk, hidden > 1 "
      "FROM _tables CROSS JOIN pragma_table_xinfo(_name, 'main') WHERE hidden <> 1" },
    { "_keys", "_oid, _name, _table_oid, _table, _origin, _is_unique, _place, _column, _descends",
      "SELECT CAST(" PRIMARY_KEY_OIDS
      " + _oid AS INTEGER), _name || '_pkey', _oid, _name, 'pk', 1, pk, name, 0 "
      "FROM _tables, pragma_table_info(_name, 'main') WHERE _kind = 'table' AND pk UNION ALL "
      "SELECT o._oid, l.name, t._oid, t._name, l.origin, l.\"unique\", x.seqno + 1, "
      "coalesce(x.name, '(expression)'), x.\"desc\" FROM _tables t CROSS JOIN pragma_index_list(t._name, "
      "'main') l "
      "CROSS JOIN pragma_index_xinfo(l.name, 'main') x CROSS JOIN _objects o "
      "WHERE t._kind = 'table' AND l.origin <> 'pk' AND x.key AND o._name = l.name AND o._kind = 'index'" },
    { "_indexes", "_oid, _name, _table_oid, _table, _origin, _is_unique, _list, _definition",
      "SELECT *, format('CREATE %sINDEX %s ON %s USING btree (%s)', iif(_is_unique, 'UNIQUE ', ''), _name, "
      "_table, "
      "_list) FROM (SELECT CAST(_oid AS INTEGER) AS _oid, _name, _table_oid, _table, _origin, _is_unique, "
      "group_concat(_column || iif(_descends, ' DESC', ''), ', ' ORDER BY _place) AS _list FROM _keys GROUP "
      "BY 1)" },
    { "_references",
      "_oid, _name, _table_oid, _table, _parent_oid, _parent, _place, _column, _parent_column, "
      "_on_update, _on_delete",
      "SELECT " FOREIGN_KEY_OIDS
      " + 1000 * t._oid + id, format('%s_fkey%s', t._name, nullif(id, 0)), t._oid, "
      "t._name, p._oid, coalesce(p._name, \"table\"), seq + 1, \"from\", coalesce(\"to\", "
      "(SELECT name FROM pragma_table_info(p._name, 'main') WHERE pk = seq + 1)), on_update, on_delete "
      "FROM _tables t CROSS JOIN pragma_foreign_key_list(t._name, 'main') "
      "LEFT JOIN _tables p ON p._name = \"table\" COLLATE NOCASE WHERE t._kind = 'table'" },
    { "_constraints", "_oid, _name, _kind, _table_oid, _index_oid, _parent_oid, _definition",
      "SELECT _oid, _name, substr(_origin, 1, 1), _table_oid, _oid, 0, "
      "format('%s (%s)', iif(_origin = 'pk', 'PRIMARY KEY', 'UNIQUE'), _list) FROM _indexes WHERE _origin <> "
      "'c' "
      "UNION ALL SELECT _oid, _name, 'f', _table_oid, 0, _parent_oid, "
      "format('FOREIGN KEY (%s) REFERENCES %s(%s)%s%s', group_concat(_column, ', ' ORDER BY _place), "
      "_parent, "
      "group_concat(_parent_column, ', ' ORDER BY _place), ' ON UPDATE ' || nullif(_on_update, 'NO ACTION'), "
      "' ON DELETE ' || nullif(_on_delete, 'NO ACTION')) FROM _references GROUP BY _oid" },
    { "_relations", "_oid, _name, _kind",
      "SELECT _oid, _name, iif(_kind = 'view', 'v', 'r') FROM _tables UNION ALL "
      "SELECT _oid, _name, 'i' FROM _indexes" },
    { "pg_namespace", "oid, nspname, nspowner, nspacl",
      "VALUES (" PUBLIC_OID ", 'public', 10, NULL), (11, 'pg_catalog', 10, NULL)" },
    { "pg_database",
      "oid, datname, datdba, encoding, datcollate, datctype, daticulocale, datlocprovider, datacl, "
      "datallowconn, datistemplate",
      "SELECT 1, _name, 10, 6, 'C', 'C', NULL, 'c', NULL, 1, 0 FROM _database" },
    { "pg_am", "oid, amname", "VALUES (403, 'btree')" },
    { "pg_description", "objoid, classoid, objsubid, description", "SELECT 0, 0, 0, '' WHERE 0" },
    { "pg_collation", "oid, collname", "SELECT 0, '' WHERE 0" },
    { "pg_type",
      "oid, typname, typnamespace, typlen, typtype, typnotnull, typtypmod, typbasetype, typcollation, "
      "typarray, "
      "typelem, typdelim",
      "SELECT _oid, _short_name, 11, _size, 'b', 0, -1, 0, 0, 0, 0, ',' FROM _types" },
    { "pg_class",
      "oid, relname, relnamespace, relkind, relowner, relam, relhasindex, relhastriggers, relchecks, "
      "relhasrules, relrowsecurity, relforcerowsecurity, relispartition, reltablespace, reloftype, "
      "reltoastrelid, relpersistence, relreplident, reltuples, relpages, reloptions, relacl",
      "SELECT CAST(_oid AS INTEGER), _name, " PUBLIC_OID
      ", _kind, 10, iif(_kind = 'i', 403, 0), _kind = 'r', "
      "_kind <> 'i', 0, 0, 0, 0, 0, 0, 0, 0, 'p', 'd', -1, 0, NULL, NULL FROM _relations" },
    { "pg_attribute",
      "attrelid, attnum, attname, atttypid, attnotnull, atthasdef, attgenerated, attlen, atttypmod, "
      "attisdropped, attidentity, attcollation, attstorage, attcompression, attstattarget",
      "SELECT _table_oid, _number, _columns._name, _type, _is_required, _default IS NOT NULL, "
      "iif(_is_generated, 's', ''), _size, -1, 0, '', 0, 'p', '', -1 FROM _columns JOIN _types ON _oid = "
      "_type" },
    { "pg_attrdef", "adrelid, adnum, adbin",
      "SELECT _table_oid, _number, _default FROM _columns WHERE _default IS NOT NULL" },
    { "pg_index",
      "indexrelid, indrelid, indisprimary, indisunique, indisclustered, indisvalid, indisreplident, "
      "indimmediate, indnullsnotdistinct, indpred",
      "SELECT _oid, CAST(_table_oid AS INTEGER), _origin = 'pk', _is_unique, 0, 1, 0, 1, 0, NULL FROM "
      "_indexes" },
    { "pg_constraint",
      "oid, conname, contype, conrelid, conindid, confrelid, connamespace, conparentid, condeferrable, "
      "condeferred",
      "SELECT _oid, _name, _kind, CAST(_table_oid AS INTEGER), _index_oid, CAST(_parent_oid AS "
      "INTEGER), " PUBLIC_OID ", 0, 0, 0 FROM _constraints" },
    { "pg_tables", "schemaname, tablename, tableowner",
      "SELECT 'public', _name, current_user() FROM _tables WHERE _kind = 'table'" },
    { "pg_views", "schemaname, viewname, viewowner, definition",
      "SELECT 'public', _name, current_user(), _sql FROM _tables WHERE _kind = 'view'" },
    { "pg_indexes", "schemaname, tablename, indexname, indexdef",
      "SELECT 'public', _table, _name, _definition FROM _indexes" },
    { "information_schema_schemata", "catalog_name, schema_name", "SELECT _name, 'public' FROM _database" },
    { "information_schema_tables", "table_catalog, table_schema, table_name, table_type",
      "SELECT d._name, 'public', t._name, iif(_kind = 'view', 'VIEW', 'BASE TABLE') FROM _database d, "
      "_tables t" },
    { "information_schema_columns",
      "table_catalog, table_schema, table_name, column_name, ordinal_position, column_default, is_nullable, "
      "data_type, udt_name, character_maximum_length, numeric_precision, numeric_scale",
      "SELECT d._name, 'public', _table, c._name, _number, _default, iif(_is_required, 'NO', 'YES'), "
      "t._name, "
      "_short_name, NULL, NULL, NULL FROM _database d, _columns c CROSS JOIN _types t ON _oid = _type" },
};

const struct pg_function *pg_function_named(struct sql_token name, bool has_parentheses)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if ((has_parentheses || functions[i].is_keyword) && token_is_keyword(name, functions[i].name))
            return &functions[i];
    return NULL;
}

bool pg_catalog_holds_truth(const char *name)
{
    static const char *const patterns[] = { "relhas*",      "rel*rowsecurity", "relispartition",
                                            "indis*",       "indnulls*",       "attnotnull",
                                            "atthasdef",    "attisdropped",    "condeferr*",
                                            "sametable",    "tgisinternal",    "non_unique",
                                            "datallowconn", "datistemplate",   "pg_is_in_recovery" };

    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (sqlite3_strglob(patterns[i], name) == 0)
            return true;
    return false;
}

static void write_made_rows(const struct pg_session *session, const char *name, struct writer *sql)
{
    sqlite3_str *rows = sqlite3_str_new(NULL);

    if (strcmp(name, "_types") == 0)
        for (const struct pg_type *type = pg_types; type->name; type++)
            sqlite3_str_appendf(rows, ", (%u, %Q, %Q, %d)", type->oid, type->name, type->sql_name,
                                type->size);
    else if (strcmp(name, "_declarations") == 0)
        for (int i = 0; pg_declarations[i].word; i++)
            sqlite3_str_appendf(rows, ", (%d, %Q, %u)", i, pg_declarations[i].word,
                                pg_types[pg_declarations[i].kind].oid);
    else if (strcmp(name, "pg_settings") == 0)
        for (size_t i = 0; i < PG_VARIABLE_COUNT; i++)
            sqlite3_str_appendf(rows, ", (%Q, %Q)", pg_variable_name(i),
                                pg_variable_value(&session->variables, i));
    else
        sqlite3_str_appendf(rows, ", (%Q)", session->database);

    char *text = sqlite3_str_finish(rows);

    sql->failed |= !text;
    write_sql(sql, "VALUES");
    write_sql(sql, text ? text + strlen(",") : "");
    sqlite3_free(text);
}

static void mark_named(struct text sql, bool is_needed[COUNT_OF(relations)])
{
    for (struct sql_token token; (token = take_token(&sql)).kind != TOKEN_END;)
        for (size_t i = 0; i < COUNT_OF(relations) && token.kind == TOKEN_WORD; i++)
            is_needed[i] |= token_is_name(token, relations[i].name);
}

/* To ask for the columns of a view that has lost its table is an error, so only those wanted are read. */
static bool lists_columns(const struct relation *relation)
{
    return strstr(relation->name, "_columns") || strstr(relation->name, "pg_attr");
}

void pg_catalog_wrap(const struct pg_session *session, struct text query, struct writer *sql)
{
    bool is_needed[COUNT_OF(relations)] = { false };
    const char *lead = "WITH ";

    mark_named(query, is_needed);
    for (size_t i = COUNT_OF(relations); i--;)
        if (is_needed[i] && relations[i].definition)
            mark_named(text_of(relations[i].definition), is_needed);
    for (const struct relation *each = relations; each < relations + COUNT_OF(relations); each++) {
        if (!is_needed[each - relations])
            continue;
        write_sql(sql, lead);
        write_sql(sql, each->name);
        write_sql(sql, "(");
        write_sql(sql, each->columns);
        write_sql(sql, lists_columns(each) ? ") AS NOT MATERIALIZED (" : ") AS MATERIALIZED (");
        if (each->definition)
            write_sql(sql, each->definition);
        else
            write_made_rows(session, each->name, sql);
        write_sql(sql, ") ");
        lead = ", ";
    }
    if (*lead == ',' && take_keyword(&query, "WITH")) {
        take_keyword(&query, "RECURSIVE"); /* SQLite needs no telling */
        write_sql(sql, lead);
    }
    write_bytes(sql, query.bytes, query.size);
}
