/* full_schema.c (untrusted): .fullschema, all that it takes to get the same query plans elsewhere. */
#include "shell/commands.h"
#include "shell/definition.h"
#include "shell/mode.h"

static ss_status print_definitions(struct shell *shell, bool indent)
{
    struct text_list statements = { 0 };
    ss_status status =
        query_collect(shell,
                      "SELECT sql FROM (SELECT rowid AS place, name, sql FROM main.sqlite_schema"
                      "  UNION ALL SELECT rowid, name, sql FROM temp.sqlite_schema)"
                      " WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%' ORDER BY place",
                      NULL, 0, &statements);

    for (size_t i = 0; status == SS_OK && i < statements.count; i++)
        status = print_definition(&shell->output, text_list_at(&statements, i).bytes, indent);
    text_list_free(&statements);
    return status;
}

static ss_status print_statistics(struct shell *shell)
{
    static const char reload[] = "ANALYZE sqlite_schema;\n";
    char table[] = "sqlite_stat1";
    struct output inserts = { .file = shell->output.file,
                              .terminal = shell->output.terminal,
                              .insert_table = table };
    struct result result;

    output_literal(&inserts, reload);
    query_start(&result, shell, "SELECT * FROM main.sqlite_stat1", NULL, 0);
    result.output = &inserts;
    print_insert(&result);
    output_literal(&inserts, reload);
    return query_finish(&result);
}

ss_status command_fullschema(struct shell *shell, char **arguments)
{
    struct text_list found = { 0 };

    if (arguments[0] && !is_option(arguments[0], "indent"))
        return report_usage("fullschema");

    ss_status status = print_definitions(shell, arguments[0]);

    if (status == SS_OK)
        status = query_collect(shell, "SELECT 1 FROM main.sqlite_schema WHERE name = 'sqlite_stat1'", NULL, 0,
                               &found);
    if (status == SS_OK && found.count)
        status = print_statistics(shell);
    else if (status == SS_OK)
        output_literal(&shell->output, "/* No STAT tables available */\n");
    text_list_free(&found);
    return status;
}
