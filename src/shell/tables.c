/* tables.c (untrusted): .tables and .indexes, the names from every schema, sorted down columns that fit 80
 * characters. */
#include <sqlite3.h>

#include "shell/commands.h"
#include "shell/result.h"

enum {
    LINE_WIDTH = 80,
    GAP = 2,
};

static void print_in_columns(const struct output *output, const struct text_list *names)
{
    size_t width = 0;

    for (size_t i = 0; i < names->count; i++)
        if (name_width(output, text_list_at(names, i)) > width)
            width = name_width(output, text_list_at(names, i));

    size_t columns = width + GAP < LINE_WIDTH ? LINE_WIDTH / (width + GAP) : 1;
    size_t lines = (names->count + columns - 1) / columns;

    for (size_t line = 0; line < lines; line++) {
        for (size_t i = line; i < names->count; i += lines) {
            struct text name = text_list_at(names, i);

            output_repeat(output, " ", i == line ? 0 : GAP);
            output_data(output, name);
            output_repeat(output, " ", width - name_width(output, name));
        }
        output_literal(output, "\n");
    }
}

/* For sqlite3_free. The first schema is main, whose names need no prefix. */
static char *names_query(const struct text_list *schemas, const char *condition)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);

    for (size_t i = 0; i < schemas->count; i++) {
        const char *schema = text_list_at(schemas, i).bytes;

        sqlite3_str_appendf(sql, i ? " UNION ALL SELECT '%q.' || name" : "SELECT name", schema);
        sqlite3_str_appendf(sql, " FROM \"%w\".sqlite_schema WHERE %s", schema, condition);
    }
    sqlite3_str_appendall(sql, " ORDER BY 1");
    return sqlite3_str_finish(sql);
}

/* ?1 in `condition` is the pattern. */
static ss_status list_names(struct shell *shell, char **arguments, const char *condition)
{
    struct value pattern = text_parameter(arguments[0] ? arguments[0] : "%");
    struct text_list schemas = { 0 }, names = { 0 };
    ss_status status = query_schemas(shell, &schemas);

    if (status == SS_OK) {
        char *sql = names_query(&schemas, condition);

        status = query_collect(shell, sql, &pattern, 1, &names);
        sqlite3_free(sql);
    }
    if (status == SS_OK)
        print_in_columns(&shell->output, &names);
    text_list_free(&schemas);
    text_list_free(&names);
    return status;
}

ss_status command_tables(struct shell *shell, char **arguments)
{
    return list_names(shell, arguments,
                      "name LIKE ?1 AND name NOT LIKE 'sqlite_%' AND type IN ('table', 'view')");
}

ss_status command_indexes(struct shell *shell, char **arguments)
{
    return list_names(shell, arguments, "tbl_name LIKE ?1 AND type = 'index'");
}
