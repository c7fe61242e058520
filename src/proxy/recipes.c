#include "proxy/recipes.h"

#include <string.h>

#include <sqlite3.h>

#include "text/exact_literal.h"
#include "text/tokens.h"

#define NO_ROWS "SELECT NULL WHERE 0"
/* JDBC leaves out the test of a name that was not given. */
#define IS(column, marker) "coalesce(" column " = {" marker "} COLLATE NOCASE, 1)"
#define RULE(column)                                                                                         \
    "CASE " column " WHEN 'CASCADE' THEN 0 WHEN 'RESTRICT' THEN 1 WHEN 'SET NULL' THEN 2 "                   \
    "WHEN 'SET DEFAULT' THEN 4 ELSE 3 END"
#define FOREIGN_KEYS                                                                                         \
    "SELECT NULL AS pktable_cat, 'public' AS pktable_schem, _parent AS pktable_name, "                       \
    "_parent_column AS pkcolumn_name, NULL AS fktable_cat, 'public' AS fktable_schem, _table AS "            \
    "fktable_name, "                                                                                         \
    "_column AS fkcolumn_name, _place AS key_seq, " RULE("_on_update") " AS update_rule, " RULE(             \
        "_on_delete") " AS delete_rule, _name AS fk_name, NULL AS pk_name, 7 AS deferrability FROM "         \
                      "_references WHERE " IS("'public'", "pkn.nspname = ") " AND " IS(                      \
                          "'public'",                                                                        \
                          "fkn.nspname = ") " AND " IS("_p"                                                  \
                                                       "ar"                                                  \
                                                       "en"                                                  \
                                                       "t",                                                  \
                                                       "pk"                                                  \
                                                       "c."                                                  \
                                                       "re"                                                  \
                                                       "ln"                                                  \
                                                       "am"                                                  \
                                                       "e "                                                  \
                                                       "="                                                   \
                                                       " ") " AND " IS("_table",                             \
                                                                       "fkc.relname = ") " ORDER BY "        \
                                                                                         "_parent, _table, " \
                                                                                         "_name, _place"

/* The pattern is GLOB's. {TEXT} stands for the string that follows TEXT in the query, or else for NULL. */
static const struct {
    const char *pattern, *query;
} recipes[] = {
    /* psql's \d */
    { "SELECT pol.polname, *pg_catalog.pg_policy pol*", NO_ROWS },
    { "SELECT oid, stxrelid::*pg_catalog.pg_statistic_ext*", NO_ROWS },
    { "SELECT pubname*FROM pg_catalog.pg_publication p*", NO_ROWS },
    { "SELECT c.oid::pg_catalog.regclass*pg_catalog.pg_inherits i*", NO_ROWS },
    { "SELECT r.rulename, *pg_catalog.pg_rewrite r*", NO_ROWS },
    { "SELECT c.relchecks, c.relkind, *c.reloptions*",
      "SELECT relchecks, relkind, relhasindex, relhasrules, relhastriggers, relrowsecurity, "
      "relforcerowsecurity, "
      "0 AS relhasoids, relispartition, '', 0, '', relpersistence, relreplident, NULL FROM pg_class "
      "WHERE oid = {WHERE c.oid = }" },
    { "SELECT conname, conrelid::*pg_partition_ancestors*",
      "SELECT conname, conrelid::regclass AS ontable, pg_get_constraintdef(oid) AS condef FROM pg_constraint "
      "WHERE confrelid = {pg_partition_ancestors(} ORDER BY 1" },
    { "SELECT t.tgname, *pg_catalog.pg_trigger t*",
      "SELECT t._name, t._sql, 'O', 0 AS tgisinternal, NULL FROM _objects t JOIN _tables o "
      "ON o._name = t._table COLLATE NOCASE WHERE t._kind = 'trigger' AND o._oid = {WHERE t.tgrelid = } "
      "ORDER BY 1" },
    { "SELECT a.attname,*AS is_key,*",
      "SELECT _column, (SELECT format_type(_type) FROM _columns c WHERE c._table_oid = k._table_oid AND "
      "c._name = _column), 'yes', _column, 'p', NULL FROM _keys k WHERE _oid = 0 + {WHERE a.attrelid = } "
      "ORDER BY _place" },
    /* JDBC's DatabaseMetaData */
    { "SELECT nspname AS TABLE_SCHEM, *current_schemas*",
      "SELECT 'public' AS table_schem, NULL AS table_catalog WHERE 'public' LIKE coalesce({nspname LIKE }, "
      "'%')" },
    { "SELECT *result.KEY_SEQ, *result.PK_NAME *_pg_expandarray*",
      "SELECT NULL AS table_cat, 'public' AS table_schem, _table AS table_name, _column AS column_name, "
      "_place AS key_seq, _name AS pk_name FROM _keys WHERE _origin = 'pk' AND " IS(
          "'public'", "n.nspname = ") " AND " IS("_table", "ct.relname = ") " ORDER BY _table, _place" },
    { "SELECT *AS PKTABLE_CAT, *con.confkey*", FOREIGN_KEYS },
    { "SELECT *tmp.NON_UNIQUE, *_pg_expandarray*",
      "SELECT NULL AS table_cat, 'public' AS table_schem, _table AS table_name, NOT _is_unique AS "
      "non_unique, "
      "NULL AS index_qualifier, _name AS index_name, 3 AS type, _place AS ordinal_position, "
      "_column AS column_name, iif(_descends, 'D', 'A') AS asc_or_desc, 0 AS cardinality, 0 AS pages, "
      "NULL AS filter_condition FROM _keys WHERE " IS("'public'", "n.nspname = ") " AND " IS(
          "_table",
          "ct.relname = ") " AND (_is_unique OR NOT {?AND i.indisunique}) ORDER BY 4, _name, _place" },
    { "select string_agg(word, ',') from pg_catalog.pg_get_keywords()*",
      "SELECT 'abort,analyze,attach,autoincrement,conflict,detach,explain,glob,index,indexed,isnull,limit,"
      "notnull,offset,pragma,regexp,reindex,rename,replace,returning,vacuum,virtual'" },
    { "SELECT t.typlen FROM pg_catalog.pg_type t, *t.typname='name'*", "SELECT 256 AS typlen" },
};

/* {?TEXT} stands for whether the query holds TEXT. */
static void write_found(struct writer *sql, struct text query, struct text marker)
{
    bool only_asks = marker.bytes[0] == '?';

    marker = text_after(marker, only_asks);

    const char *found = memmem(query.bytes, query.size, marker.bytes, marker.size);
    struct text rest = text_after(query, found ? (size_t)(found - query.bytes) + marker.size : query.size);
    struct sql_token token = take_token(&rest);

    if (only_asks)
        write_sql(sql, found ? "1" : "0");
    else if (token_is_string(token))
        write_bytes(sql, token.text.bytes, token.text.size);
    else
        write_sql(sql, "NULL");
}

bool pg_follow_recipe(struct text query, struct writer *sql)
{
    size_t i = 0;

    while (i < COUNT_OF(recipes) && sqlite3_strglob(recipes[i].pattern, query.bytes) != 0)
        i++;
    if (i == COUNT_OF(recipes))
        return false;
    for (const char *next = recipes[i].query; *next; next++) {
        size_t size = *next == '{' ? strcspn(next, "}") : 0;

        if (size)
            write_found(sql, query, (struct text){ next + 1, size - 1 });
        else
            write_u8(sql, (uint8_t)*next);
        next += size;
    }
    return true;
}
