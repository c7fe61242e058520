/* commands.c (untrusted): the table that drives dispatch and .help, and the commands that only set something.
 */
#include "shell/commands.h"

#include <stdlib.h>
#include <string.h>

#define ANY_NUMBER SIZE_MAX

struct dot_command {
    const char *name;
    const char *synopsis;
    size_t least_arguments;
    size_t most_arguments;
    command_handler *run;
    const char *summary;
    const char *details; /* whole lines, for .help NAME */
};

static ss_status command_bail(struct shell *shell, char **arguments)
{
    return parse_switch(arguments[0], &shell->bail) ? SS_OK : report_usage("bail");
}

static ss_status command_headers(struct shell *shell, char **arguments)
{
    return parse_switch(arguments[0], &shell->output.headers) ? SS_OK : report_usage("headers");
}

static ss_status command_timer(struct shell *shell, char **arguments)
{
    return parse_switch(arguments[0], &shell->timer) ? SS_OK : report_usage("timer");
}

static ss_status command_timeout(struct shell *shell, char **arguments)
{
    char sql[sizeof "PRAGMA busy_timeout = 2147483647"];
    size_t milliseconds = 0;

    if (!parse_count(arguments[0], &milliseconds) || milliseconds > INT32_MAX)
        return report_usage("timeout");
    snprintf(sql, sizeof sql, "PRAGMA busy_timeout = %d", (int)milliseconds);
    return report_client(shell->client, client_run(shell->client, sql));
}

static ss_status command_nullvalue(struct shell *shell, char **arguments)
{
    set_setting(shell->output.null_text, arguments[0]);
    return SS_OK;
}

static ss_status command_separator(struct shell *shell, char **arguments)
{
    set_setting(shell->output.column_separator, arguments[0]);
    if (arguments[1])
        set_setting(shell->output.row_separator, arguments[1]);
    return SS_OK;
}

static ss_status command_print(struct shell *shell, char **arguments)
{
    for (size_t i = 0; arguments[i]; i++) {
        output_literal(&shell->output, i ? " " : "");
        output_literal(&shell->output, arguments[i]);
    }
    output_literal(&shell->output, "\n");
    return SS_OK;
}

static ss_status command_exit(struct shell *shell, char **arguments)
{
    size_t code = 0;

    if (arguments[0] && (!parse_count(arguments[0], &code) || code > UINT8_MAX))
        return report_usage("exit");
    shell->leaving_input = true;
    if (code) {
        shell->exit_status = (int)code;
        shell->stopped = true;
    }
    return SS_OK;
}

static command_handler command_help;

static const struct dot_command commands[] = {
    { "bail", "on|off", 1, 1, command_bail, "Stop a script at its first error", "" },
    { "exit", "[CODE]", 0, 1, command_exit, "Exit with status CODE; without one, as .quit", "" },
    { "headers", "on|off", 1, 1, command_headers, "Show column names in list and csv modes", "" },
    { "help", "[COMMAND]", 0, 1, command_help, "List the commands, or describe one", "" },
    { "import", "[OPTIONS] FILE TABLE", 2, ANY_NUMBER, command_import, "Add the rows of FILE to TABLE",
      "  --csv          Read CSV, whatever .mode and .separator say\n"
      "  --skip N       Leave out the first N rows\n"
      "  --schema NAME  Find or create TABLE in that schema, such as temp\n"
      "  -v             Say what is done; twice for more\n"
      "  A new TABLE takes its column names from the first row.\n"
      "  FILE may be \"|COMMAND\".\n" },
    { "mode", "[MODE] [--wrap N]", 0, 3, command_mode, "Show or choose the output mode",
      "  box   A framed table, its cells wrapped at N columns (60; 0 for never)\n"
      "  csv   Comma-separated values\n"
      "  json  An array with an object for each row\n"
      "  list  Values between separators\n" },
    { "nullvalue", "TEXT", 1, 1, command_nullvalue, "Show NULL as TEXT", "" },
    { "print", "[TEXT]...", 0, ANY_NUMBER, command_print, "Print a line", "" },
    { "quit", "", 0, 0, command_exit, "Leave the shell, or the script being read", "" },
    { "read", "FILE", 1, 1, command_read, "Run the SQL and commands in FILE",
      "  FILE may be \"|COMMAND\".\n" },
    { "schema", "[OPTIONS] [PATTERN]", 0, 3, command_schema, "Show CREATE statements",
      "  --indent  Put each column of a long statement on its own line\n"
      "  --nosys   Leave out SQLite's own tables\n"
      "  PATTERN picks tables as LIKE does, or as GLOB if it holds *, ? or [.\n" },
    { "separator", "COLUMN [ROW]", 1, 2, command_separator, "Set the separators for output and .import", "" },
    { "stats", "[on|off]", 0, 1, command_stats, "Show the engine's counters, now or after each statement",
      "" },
    { "tables", "[PATTERN]", 0, 1, command_tables, "List the tables and views, or those LIKE PATTERN", "" },
    { "timeout", "MS", 1, 1, command_timeout, "Wait up to MS milliseconds for another writer", "" },
    { "timer", "on|off", 1, 1, command_timer, "Show how long SQL takes", "" },
    { "violations", "", 0, 0, command_violations, "Show what the violation log holds about this database",
      "" },
};

/* By name or unique prefix. Reports any other word. */
static const struct dot_command *find_dot_command(const char *word)
{
    const struct dot_command *found = NULL;

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!starts_with(commands[i].name, word))
            continue;
        if (strcmp(commands[i].name, word) == 0)
            return &commands[i];
        if (found) {
            report_failure(SS_INVALID, "\".%s\" could be .%s or .%s: type more of it", word, found->name,
                           commands[i].name);
            return NULL;
        }
        found = &commands[i];
    }
    if (!found)
        report_failure(SS_INVALID, "unknown command or invalid arguments:  \"%s\". Enter \".help\" for help",
                       word);
    return found;
}

ss_status report_usage(const char *name)
{
    const struct dot_command *command = find_dot_command(name);

    if (command) {
        report("Usage: .%s %s", command->name, command->synopsis);
        fputs(command->details, stderr);
    }
    return SS_INVALID;
}

static void print_summary(FILE *out, const struct dot_command *command)
{
    fprintf(out, ".%s %-*s %s\n", command->name, 27 - (int)strlen(command->name), command->synopsis,
            command->summary);
}

static ss_status command_help(struct shell *shell, char **arguments)
{
    if (!arguments[0]) {
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            print_summary(shell->output.file, &commands[i]);
        return SS_OK;
    }

    const struct dot_command *command = find_dot_command(arguments[0] + (arguments[0][0] == '.'));

    if (!command)
        return SS_INVALID;
    print_summary(shell->output.file, command);
    output_literal(&shell->output, command->details);
    return SS_OK;
}

static ss_status dispatch(struct shell *shell, char **words, size_t argument_count)
{
    const struct dot_command *command = find_dot_command(words[0]);

    if (!command)
        return SS_INVALID;
    if (argument_count < command->least_arguments || argument_count > command->most_arguments)
        return report_usage(command->name);
    return command->run(shell, words + 1);
}

ss_status run_command(struct shell *shell, char *line)
{
    size_t count = 0;
    char **words = split_words(line + 1, &count);

    if (!words)
        return report_no_memory();

    ss_status status = count ? dispatch(shell, words, count - 1) : SS_OK;

    free((void *)words);
    return status;
}
