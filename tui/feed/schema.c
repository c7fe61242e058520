/* schema.c (untrusted): the rows of the schema tree. A table's parts are read only while it is expanded. */
#include <string.h>

#include "shell/definition.h"
#include "shell/result.h"
#include "tui/feed/runner.h"

static bool is_expanded(struct model *model, const char *table)
{
    const struct text_list *expanded = &model->query.expanded;
    bool is_listed = false;

    model_lock(model);
    for (size_t i = 0; i < expanded->count && !text_list_failed(expanded); i++)
        is_listed |= strcmp(text_list_at(expanded, i).bytes, table) == 0;
    model_unlock(model);
    return is_listed;
}

static void add_line(struct rows *tree, int depth, const char *kind, const char *name, const char *detail,
                     const char *table)
{
    rows_add(tree,
             (struct value[SCHEMA_COLUMNS]){ integer_value(depth), text_parameter(kind), text_parameter(name),
                                             text_parameter(detail), text_parameter(table) });
}

/* A broken view shows why in place of its columns. */
static void add_parts(struct runner *runner, struct rows *tree, const char *schema, const char *name,
                      const char *table)
{
    struct rows parts = { 0 };

    if (rows_query(
            &parts, runner->client,
            "SELECT iif(pk, 'key', 'column'), name, type FROM pragma_table_xinfo(?1, ?2) WHERE hidden != 1 "
            "UNION ALL SELECT 'index', name, '' FROM pragma_index_list(?1, ?2) WHERE origin = 'c'",
            name, schema))
        add_line(tree, 1, "error", client_error(runner->client)->message, "", table);
    for (size_t i = 0; i < parts.count; i++)
        add_line(tree, 1, rows_text(&parts, i, 0), rows_text(&parts, i, 1), rows_text(&parts, i, 2), table);
    rows_free(&parts);
}

static void add_table(struct runner *runner, struct rows *tree, const char *schema, const char *name,
                      const char *kind)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    bool is_main = strcmp(schema, "main") == 0;

    if (!is_main) {
        append_name(sql, schema);
        sqlite3_str_appendall(sql, ".");
    }
    append_name(sql, name);

    char *table = sqlite3_str_finish(sql);

    if (table)
        add_line(tree, 0, kind, name, !is_main ? schema : strcmp(kind, "table") != 0 ? kind : "", table);
    if (table && is_expanded(runner->model, table))
        add_parts(runner, tree, schema, name, table);
    sqlite3_free(table);
}

void load_schema(struct runner *runner)
{
    struct rows tables = { 0 }, tree = { .columns = SCHEMA_COLUMNS };
    ss_status status = rows_query(&tables, runner->client,
                                  "SELECT schema, name, type FROM pragma_table_list "
                                  "WHERE type != 'shadow' AND name NOT GLOB 'sqlite_*' "
                                  "ORDER BY schema != 'main', schema, name COLLATE NOCASE",
                                  NULL, NULL);

    for (size_t i = 0; i < tables.count; i++)
        add_table(runner, &tree, rows_text(&tables, i, 0), rows_text(&tables, i, 1),
                  rows_text(&tables, i, 2));
    model_lock(runner->model);
    if (status)
        model_say(runner->model, status, "%s", client_error(runner->client)->message);
    else
        rows_replace(&runner->model->query.schema, &tree);
    model_unlock(runner->model);
    rows_free(&tree);
    rows_free(&tables);
}
