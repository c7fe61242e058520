/* settings.c (untrusted): the dot-commands that only set something, and .show. */
#include <string.h>

#include "shell/commands.h"
#include "shell/mode.h"

static ss_status set_switch(bool *setting, const char *word, const char *command)
{
    return parse_switch(word, setting) ? SS_OK : report_usage(command);
}

ss_status command_bail(struct shell *shell, char **arguments)
{
    return set_switch(&shell->bail, arguments[0], "bail");
}

ss_status command_changes(struct shell *shell, char **arguments)
{
    return set_switch(&shell->changes, arguments[0], "changes");
}

ss_status command_echo(struct shell *shell, char **arguments)
{
    return set_switch(&shell->echo, arguments[0], "echo");
}

ss_status command_headers(struct shell *shell, char **arguments)
{
    shell->output.headers_chosen = true;
    return set_switch(&shell->output.headers, arguments[0], "headers");
}

ss_status command_timer(struct shell *shell, char **arguments)
{
    return set_switch(&shell->timer, arguments[0], "timer");
}

ss_status command_eqp(struct shell *shell, char **arguments)
{
    bool on = false;

    if (strcmp(arguments[0], "trigger") == 0 || strcmp(arguments[0], "trace") == 0)
        return report_failure(SS_INVALID,
                              "sqlshield has no .eqp %s: use .eqp full, which lists triggers' programs",
                              arguments[0]);
    if (strcmp(arguments[0], "full") == 0)
        shell->plans = PLANS_FULL;
    else if (parse_switch(arguments[0], &on))
        shell->plans = on ? PLANS_ON : PLANS_OFF;
    else
        return report_usage("eqp");
    return SS_OK;
}

ss_status command_explain(struct shell *shell, char **arguments)
{
    bool on = true;

    if (arguments[0] && strcmp(arguments[0], "auto") != 0 && !parse_switch(arguments[0], &on))
        return report_usage("explain");
    shell->explains_as_rows = !on;
    return SS_OK;
}

ss_status command_timeout(struct shell *shell, char **arguments)
{
    char sql[sizeof "PRAGMA busy_timeout = 2147483647"];
    size_t milliseconds = 0;

    if ((arguments[0] && !parse_count(without_punctuation(arguments[0]), &milliseconds)) ||
        milliseconds > INT32_MAX)
        return report_usage("timeout");
    snprintf(sql, sizeof sql, "PRAGMA busy_timeout = %d", (int)milliseconds);
    return report_client(shell->client, client_run(shell->client, sql));
}

ss_status command_nullvalue(struct shell *shell, char **arguments)
{
    set_setting(shell->output.null_text, arguments[0]);
    return SS_OK;
}

ss_status command_separator(struct shell *shell, char **arguments)
{
    set_setting(shell->output.column_separator, arguments[0]);
    if (arguments[1])
        set_setting(shell->output.row_separator, arguments[1]);
    return SS_OK;
}

ss_status command_prompt(struct shell *shell, char **arguments)
{
    for (size_t i = 0; arguments[i]; i++)
        set_setting(shell->prompts[i], arguments[i]);
    return SS_OK;
}

static void show_label(const struct output *output, const char *label)
{
    fprintf(output->file, "%12s: ", label);
}

static void show_word(const struct output *output, const char *label, const char *word)
{
    show_label(output, label);
    output_data(output, text_of(word));
    output_literal(output, "\n");
}

static void show_string(const struct output *output, const char *label, const char *string)
{
    show_label(output, label);
    write_c_string(output, text_of(string));
    output_literal(output, "\n");
}

static void show_widths(const struct output *output)
{
    show_label(output, "width");
    for (size_t i = 0; i < output->widths.size / sizeof(int) || i < output->columns_aligned; i++)
        fprintf(output->file, "%d ", chosen_width(output, i));
    output_literal(output, "\n");
}

ss_status command_show(struct shell *shell, char **arguments)
{
    static const char *const levels[] = { [PLANS_OFF] = "off", [PLANS_ON] = "on", [PLANS_FULL] = "full" };
    const struct output *output = &shell->output;

    (void)arguments;
    show_word(output, "echo", shell->echo ? "on" : "off");
    show_word(output, "eqp", levels[shell->plans]);
    show_word(output, "explain", shell->explains_as_rows ? "off" : "auto");
    show_word(output, "headers", output->headers ? "on" : "off");
    show_label(output, "mode");
    describe_mode(output);
    show_string(output, "nullvalue", output->null_text);
    show_word(output, "output", shell->redirection.name ? shell->redirection.name : "stdout");
    show_string(output, "colseparator", output->column_separator);
    show_string(output, "rowseparator", output->row_separator);
    show_word(output, "stats", shell->stats ? "on" : "off");
    show_widths(output);
    show_word(output, "filename", shell->target ? shell->target : ":memory:");
    return SS_OK;
}
