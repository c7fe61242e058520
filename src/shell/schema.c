/* schema.c (untrusted): .schema. Statements come schema by schema in the order of their creation, and a view
 * or virtual table is followed by a comment that lists its columns. */
#include <string.h>

#include "common/rules_table.h"
#include "shell/commands.h"
#include "shell/definition.h"
#include "shell/result.h"

struct listing {
    struct shell *shell;
    const char *pattern; /* NULL for everything */
    bool indent;
    bool skip_system;
};

static bool is_main(const char *schema)
{
    return strcmp(schema, "main") == 0;
}

static void append_schema_prefix(sqlite3_str *sql, const char *schema)
{
    if (is_main(schema))
        return;
    if (strcmp(schema, "temp") == 0) /* a keyword, but one that needs no quotes */
        sqlite3_str_appendall(sql, schema);
    else
        append_name(sql, schema);
    sqlite3_str_appendall(sql, ".");
}

/* A name may hold the end of a comment, after which the rest of it would be SQL. */
static void append_in_comment(sqlite3_str *sql, const char *text)
{
    for (; *text; text++)
        sqlite3_str_appendf(sql, starts_with(text, "*/") ? "%c " : "%c", *text);
}

static ss_status append_columns(sqlite3_str *sql, const char *schema, const char *name,
                                const struct text_list *columns)
{
    sqlite3_str *list = sqlite3_str_new(NULL);

    append_schema_prefix(list, schema);
    append_name(list, name);
    for (size_t i = 0; i < columns->count; i++) {
        sqlite3_str_appendall(list, i ? "," : "(");
        append_name(list, text_list_at(columns, i).bytes);
    }

    char *text = sqlite3_str_finish(list);

    if (!text)
        return report_no_memory();
    sqlite3_str_appendall(sql, sqlite3_str_length(sql) ? "\n/* " : "/* ");
    append_in_comment(sql, text);
    sqlite3_str_appendall(sql, ") */");
    sqlite3_free(text);
    return SS_OK;
}

/* A view over a missing table has no columns to list, and that is no failure of .schema. */
static ss_status append_column_comment(struct shell *shell, sqlite3_str *sql, const char *schema,
                                       const char *name)
{
    struct value parameters[] = { text_parameter(name), text_parameter(schema) };
    struct text_list columns = { 0 };
    struct result result;

    query_start(&result, shell, "SELECT name FROM pragma_table_info(?1, ?2)", parameters,
                COUNT_OF(parameters));

    ss_status status =
        result_collect(&result, &columns) ? append_columns(sql, schema, name, &columns) : SS_OK;

    text_list_free(&columns);
    return result_close(&result) == SS_SQL || query_finish(&result) == SS_OK ? status : result.status;
}

/* SQLite stores each statement with these very words before the object's name. */
static size_t name_offset(const char *sql)
{
    static const char *const openings[] = { "CREATE TABLE ", "CREATE INDEX ",   "CREATE UNIQUE INDEX ",
                                            "CREATE VIEW ",  "CREATE TRIGGER ", "CREATE VIRTUAL TABLE " };

    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (starts_with(sql, openings[i]))
            return strlen(openings[i]);
    return 0;
}

/* `stored` is "" for a table that a module provides without any CREATE. */
static ss_status print_object(const struct listing *listing, const char *schema, const char *name,
                              const char *stored)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    size_t offset = name_offset(stored);
    ss_status status = SS_OK;

    sqlite3_str_append(sql, stored, (int)offset);
    if (offset)
        append_schema_prefix(sql, schema);
    sqlite3_str_appendall(sql, stored + offset);
    if (!stored[0] || starts_with(stored, "CREATE VIEW") || starts_with(stored, "CREATE VIRTUAL"))
        status = append_column_comment(listing->shell, sql, schema, name);
    if (status == SS_OK && sqlite3_str_errcode(sql) != SQLITE_OK)
        status = report_no_memory();
    if (status == SS_OK && sqlite3_str_length(sql))
        status = print_definition(&listing->shell->output, sqlite3_str_value(sql), listing->indent);
    sqlite3_free(sqlite3_str_finish(sql));
    return status;
}

/* For sqlite3_free. */
static char *objects_query(const struct listing *listing, const char *schema, bool modules)
{
    const char *pattern = listing->pattern;
    sqlite3_str *sql = sqlite3_str_new(NULL);

    if (modules)
        sqlite3_str_appendall(sql,
                              "SELECT name, '' FROM (SELECT name, name AS tbl_name FROM pragma_module_list)"
                              " WHERE 1");
    else
        sqlite3_str_appendf(
            sql,
            "SELECT name, sql FROM \"%w\".sqlite_schema WHERE sql NOT NULL AND name != '" RULES_TABLE "'",
            schema);
    if (pattern) {
        sqlite3_str_appendf(
            sql, strchr(pattern, '.') ? " AND lower('%q.' || tbl_name)" : " AND lower(tbl_name)", schema);
        sqlite3_str_appendf(sql, strpbrk(pattern, "*?[") ? " GLOB %Q" : " LIKE %Q ESCAPE '\\'", pattern);
    }
    if (listing->skip_system)
        sqlite3_str_appendall(sql, " AND name NOT LIKE 'sqlite_%'");
    sqlite3_str_appendall(sql, modules ? " ORDER BY name" : " ORDER BY rowid");
    return sqlite3_str_finish(sql);
}

static ss_status print_objects(const struct listing *listing, const char *schema, bool modules)
{
    char *sql = objects_query(listing, schema, modules);
    struct text_list cells = { 0 };
    ss_status status = query_collect(listing->shell, sql, NULL, 0, &cells);

    for (size_t i = 0; status == SS_OK && i + 1 < cells.count; i += 2)
        status =
            print_object(listing, schema, text_list_at(&cells, i).bytes, text_list_at(&cells, i + 1).bytes);
    text_list_free(&cells);
    sqlite3_free(sql);
    return status;
}

/* The schema table has no row for itself. */
static ss_status print_schema_table(const struct listing *listing)
{
    static const char *const names[] = { "sqlite_schema", "sqlite_master", "sqlite_temp_schema",
                                         "sqlite_temp_master" };
    bool named = false;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        named |= sqlite3_strlike(listing->pattern, names[i], '\\') == 0;
    if (!named)
        return SS_OK;

    char *sql = sqlite3_mprintf("CREATE TABLE %s (\n  type text,\n  name text,\n  tbl_name text,\n"
                                "  rootpage integer,\n  sql text\n)",
                                listing->pattern);
    ss_status status =
        sql ? print_definition(&listing->shell->output, sql, listing->indent) : report_no_memory();

    sqlite3_free(sql);
    return status;
}

/* A server of an earlier release has neither table. */
static ss_status print_procedures(const struct listing *listing)
{
    struct text_list rules = { 0 }, cells = { 0 };
    char *sql =
        sqlite3_mprintf(PROCEDURE_DEFINITIONS " AND name LIKE %Q", listing->pattern ? listing->pattern : "%");
    ss_status status = query_collect(listing->shell, HAS_RULES_TABLE, NULL, 0, &rules);

    if (status == SS_OK && rules.count)
        status = query_collect(listing->shell, sql, NULL, 0, &cells);
    for (size_t i = 0; status == SS_OK && i < cells.count; i++)
        status = print_definition(&listing->shell->output, text_list_at(&cells, i).bytes, false);
    text_list_free(&rules);
    text_list_free(&cells);
    sqlite3_free(sql);
    return status;
}

static ss_status print_schemas(const struct listing *listing)
{
    struct text_list schemas = { 0 };
    ss_status status = query_schemas(listing->shell, &schemas);

    if (status == SS_OK && listing->pattern)
        status = print_schema_table(listing);
    for (size_t i = 0; status == SS_OK && i < schemas.count; i++)
        status = print_objects(listing, text_list_at(&schemas, i).bytes, false);
    if (status == SS_OK)
        status = print_procedures(listing);
    if (status == SS_OK && listing->pattern)
        status = print_objects(listing, "main", true);
    text_list_free(&schemas);
    return status;
}

ss_status command_schema(struct shell *shell, char **arguments)
{
    struct listing listing = { .shell = shell };

    for (; *arguments; arguments++) {
        if (is_option(*arguments, "indent"))
            listing.indent = true;
        else if (is_option(*arguments, "nosys"))
            listing.skip_system = true;
        else if (!listing.pattern && **arguments != '-')
            listing.pattern = *arguments;
        else
            return report_usage("schema");
    }
    return print_schemas(&listing);
}
