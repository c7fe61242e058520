/* state.c (untrusted): messages on standard error, and the rules for exit status and stopping. */
#include "shell/state.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "shell/colour.h"
#include "shell/display.h"
#include "shell/interrupt.h"

/* Messages quote SQL, names and file contents, so a terminal gets them escaped like any other data. */
__attribute__((format(printf, 3, 0))) static void report_line(bool alerts, const char *prefix,
                                                              const char *format, va_list arguments)
{
    bool coloured = alerts && takes_colour(stderr);
    char *message = NULL;
    int size = vasprintf(&message, format, arguments);

    fflush(stdout);
    if (size < 0) {
        fputs("Error: out of memory\n", stderr);
        return;
    }
    fprintf(stderr, "%s%s", coloured ? STYLE_ERROR : "", prefix);
    display_write(stderr, (struct text){ message, (size_t)size }, isatty(STDERR_FILENO));
    fputs(coloured ? STYLE_PLAIN "\n" : "\n", stderr);
    free(message);
}

void report(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(false, "", format, arguments);
    va_end(arguments);
}

void report_alert(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(true, "", format, arguments);
    va_end(arguments);
}

ss_status report_failure(ss_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report_line(true, "Error: ", format, arguments);
    va_end(arguments);
    return status;
}

ss_status report_error(const struct ss_error *error)
{
    return report_failure(error->status, "%s", error->message);
}

ss_status report_no_memory(void)
{
    return report_failure(SS_NOMEM, "out of memory");
}

ss_status report_interrupted(void)
{
    return report_failure(SS_CANCELLED, "interrupted");
}

ss_status report_client(struct client *client, ss_status status)
{
    return status == SS_OK ? SS_OK : report_failure(status, "%s", client_error(client)->message);
}

void report_notice(struct client *client)
{
    const char *notice = client_take_notice(client);

    if (notice)
        report("%s", notice);
}

ss_status report_outcome(struct client *client, ss_status status)
{
    report_notice(client);
    return report_client(client, status);
}

/* A session that has failed for good answers the closing with the error that the user has just read. */
ss_status close_database(struct client *client, ss_status status)
{
    struct ss_error earlier = *client_error(client);
    ss_status closing = client_close_database(client);

    report_notice(client);
    if (closing && (!status || strcmp(earlier.message, client_error(client)->message) != 0))
        report_client(client, closing);
    client_close(client);
    return exit_status_of(closing) > exit_status_of(status) ? closing : status;
}

static bool flush_output(struct shell *shell)
{
    struct output *output = &shell->output;

    if (output->file != stdout) /* which .timer still writes to */
        fflush(stdout);
    fflush(output->file);
    if (!output_has_failed(shell))
        return true;
    if (interrupt_pending()) { /* Ctrl-C broke a blocked write; the file itself is sound */
        clearerr(output->file);
        return true;
    }
    if (errno != EPIPE) /* a reader that has seen enough needs no message */
        report_failure(SS_HOST, "cannot write the output: %s", strerror(errno));
    return false;
}

/* The rest of a script would only fail line by line. */
static void notice_lost_server(struct shell *shell)
{
    if (!shell->client || !client_server(shell->client) || !client_is_lost(shell->client) ||
        shell->abandoning)
        return;
    shell->abandoning = true;
    shell->stopped |= !shell->interactive;
    if (!shell->stopped)
        report("This session is over. To connect again, enter .open %s", shell->target);
}

ss_status shell_settle(struct shell *shell, ss_status status)
{
    if (shell->stopped)
        return status;
    if (!flush_output(shell)) {
        /* A file that is full must not cost a user at the prompt their database in memory. */
        shell->stopped = !shell->interactive || shell->output.file == stdout;
        shell->abandoning = true;
        redirection_end(shell);
        status = status == SS_OK ? SS_HOST : status;
    }
    if (status == SS_VIOLATION)
        shell->stopped = true;
    if (status)
        notice_lost_server(shell);
    if (exit_status_of(status) > shell->exit_status)
        shell->exit_status = exit_status_of(status);
    return status;
}

ss_status shell_abandon(struct shell *shell, ss_status status)
{
    status = shell_settle(shell, status);
    shell->abandoning = true;
    shell->stopped |= !shell->interactive;
    return status;
}

bool shell_is_prompting(const struct shell *shell)
{
    return shell->interactive && !shell->input_depth;
}
