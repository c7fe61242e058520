/* redirect.c (untrusted): .output and .once. Results reach a disk only in a file that the user has named. */
#include "shell/redirect.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>

#include "client/local_server.h"
#include "console/interrupt.h"
#include "host/disk.h"
#include "shell/commands.h"

static bool is_piped(const struct shell *shell)
{
    return shell->redirection.name && shell->redirection.name[0] == '|';
}

bool output_has_failed(struct shell *shell)
{
    if (is_piped(shell)) { /* which cannot fill up: its reader has left */
        clearerr(shell->output.file);
        broken_pipe_forget();
    }
    return ferror(shell->output.file);
}

ss_status redirection_end(struct shell *shell)
{
    FILE *file = shell->output.file;
    ss_status status = SS_OK;

    if (is_piped(shell)) {
        pclose(file);
        broken_pipe_forget();
    } else if (file != stdout && file != stderr) {
        bool reported = ferror(file);

        if (fclose(file) != 0 && !reported)
            status =
                report_failure(SS_HOST, "cannot write \"%s\": %s", shell->redirection.name, strerror(errno));
    }
    if (file != stdout) {
        output_attach(&shell->output, stdout);
        shell->output.encoding_marked |= shell->redirection.stdout_marked;
    }
    replace_text(&shell->redirection.name, NULL);
    shell->redirection.commands_left = 0;
    return status;
}

static ss_status end_once(struct shell *shell, ss_status status)
{
    status = shell_settle(shell, status);

    ss_status ending = redirection_end(shell);

    return status == SS_OK ? ending : status;
}

ss_status redirection_after_command(struct shell *shell, ss_status status)
{
    return shell->redirection.commands_left && --shell->redirection.commands_left == 0
               ? end_once(shell, status)
               : status;
}

ss_status redirection_after_sql(struct shell *shell, ss_status status)
{
    return shell->redirection.commands_left ? end_once(shell, status) : status;
}

/* `database` is NULL for one in memory. */
static bool belongs_to(const char *database, const char *path)
{
    char log[PATH_MAX];

    return database && (is_same_file(path, database) ||
                        (format_path(log, "%s" LOG_SUFFIX, database) && is_same_file(path, log)));
}

static FILE *open_destination(const char *name)
{
    if (name[0] == '|')
        return popen(name + 1, "we"); /* NOLINT(cert-env33-c): the user asked for this command */
    if (strcmp(name, "stdout") == 0)
        return stdout;
    if (strcmp(name, "stderr") == 0)
        return stderr;
    return fopen(strcmp(name, "off") == 0 ? "/dev/null" : name, "we");
}

static ss_status redirect(struct shell *shell, const char *name)
{
    struct ss_error error;

    if (belongs_to(client_path(shell->client), name))
        return report_failure(SS_INVALID, "\"%s\" belongs to the open database: name another file", name);
    if (check_not_served(name, "write to", &error))
        return report_error(&error);
    if (!replace_text(&shell->redirection.name, name))
        return report_no_memory();
    fflush(stdout);

    FILE *file = open_destination(name);

    if (!file) {
        report_failure(SS_HOST, "cannot write to \"%s\": %s", name, strerror(errno));
        replace_text(&shell->redirection.name, NULL);
        return SS_HOST;
    }
    if (file != stdout) {
        shell->redirection.stdout_marked = shell->output.encoding_marked;
        output_attach(&shell->output, file);
    }
    return SS_OK;
}

/* A command takes all the words that follow it. */
static ss_status redirect_to_command(struct shell *shell, char **words)
{
    sqlite3_str *command = sqlite3_str_new(NULL);

    for (size_t i = 0; words[i]; i++)
        sqlite3_str_appendf(command, i ? " %s" : "%s", words[i]);

    char *name = sqlite3_str_finish(command);
    ss_status status = name ? redirect(shell, name) : report_no_memory();

    sqlite3_free(name);
    return status;
}

static ss_status run_redirection(struct shell *shell, const char *command, char **arguments)
{
    const char *name = NULL;
    bool marks = false;

    for (; *arguments && (name || **arguments != '|'); arguments++) {
        if (is_option(*arguments, "x") || is_option(*arguments, "e"))
            return report_failure(
                SS_INVALID, "%s would leave the data unencrypted in a temporary file: use %s", *arguments,
                is_option(*arguments, "x") ? ".mode excel and .once FILE.csv" : ".once FILE or .once |less");
        if (is_option(*arguments, "bom"))
            marks = true;
        else if (name || **arguments == '-')
            return report_usage(command);
        else
            name = *arguments;
    }

    ss_status status = redirection_end(shell);

    if (status == SS_OK)
        status = *arguments ? redirect_to_command(shell, arguments) : redirect(shell, name ? name : "stdout");
    if (status == SS_OK && marks)
        output_mark_encoding(&shell->output);
    return status;
}

ss_status command_output(struct shell *shell, char **arguments)
{
    return run_redirection(shell, "output", arguments);
}

ss_status command_once(struct shell *shell, char **arguments)
{
    ss_status status = run_redirection(shell, "once", arguments);

    if (status == SS_OK)
        shell->redirection.commands_left = 2;
    return status;
}
