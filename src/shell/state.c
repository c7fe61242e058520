/* state.c (untrusted): the rules for exit status and stopping. */
#include "shell/state.h"

#include <errno.h>
#include <string.h>

#include "common/exit_status.h"
#include "console/interrupt.h"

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
