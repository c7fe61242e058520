/* shell.c (untrusted): a shell's life. It opens the database, applies the flags, and then runs the arguments
 * or, if there are none, standard input. */
#include "shell/shell.h"

#include <locale.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "shell/input.h"
#include "shell/interrupt.h"
#include "shell/mode.h"
#include "shell/options.h"
#include "shell/terminal.h"

static struct output first_output(const struct invocation *invocation)
{
    struct output output = {
        .file = stdout,
        .terminal = isatty(STDOUT_FILENO),
        .mode = find_mode("list"),
        .column_separator = "|",
        .row_separator = "\n",
    };

    if (output.terminal && !invocation->batch && !invocation->chooses_layout) {
        output.mode = find_mode("box");
        output.wrap = DEFAULT_WRAP;
    }
    return output;
}

static bool is_over(const struct shell *shell)
{
    return shell->stopped || shell->leaving_input;
}

/* False if the shell is not to go on. */
static bool run_actions(struct shell *shell, const struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->action_count; i++) {
        ss_status status = run_action(shell, &invocation->actions[i]);

        if (is_over(shell) || status == SS_CANCELLED || (status != SS_OK && shell->bail))
            return false;
    }
    return true;
}

static void run_input(struct shell *shell, const struct invocation *invocation)
{
    struct source standard_input = { .file = stdin, .name = "<stdin>" };

    if (invocation->operand_count > 1) {
        for (size_t i = 1; i < invocation->operand_count && !is_over(shell); i++)
            if (run_argument(shell, invocation->operands[i]) != SS_OK)
                break;
        /* Ctrl-C may have come too late to fail a statement, but not too late to cut its output short. */
        if (interrupt_pending() && shell->exit_status == 0)
            shell_settle(shell, report_interrupted());
    } else if (!invocation->batch && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        run_terminal(shell);
    } else {
        shell_settle(shell, run_script(shell, &standard_input));
    }
}

static int run_shell(const struct invocation *invocation)
{
    struct shell shell = { .output = first_output(invocation), .bail = invocation->bail };
    struct ss_error error;
    ss_status status = client_open(invocation->operands[0], &invocation->client, &shell.client, &error);

    if (status != SS_OK)
        return exit_status_of(report_failure(status, "%s", error.message));
    report_notice(shell.client);
    interrupt_watch(shell.client);
    if (run_actions(&shell, invocation))
        run_input(&shell, invocation);
    interrupt_watch(NULL);
    client_close(shell.client);
    return shell.exit_status;
}

int shell_main(int argc, char **argv)
{
    struct invocation invocation;
    struct ss_error error;
    int exit_status = 0;

    setlocale(LC_CTYPE, "C.UTF-8"); /* SQLite's text is UTF-8, whatever the user's locale is */

    ss_status status = parse_invocation(&invocation, argc, argv, &error);

    if (status != SS_OK) {
        report("sqlshield: %s\n`sqlshield help` lists the options.", error.message);
        exit_status = status == SS_INVALID ? EXIT_USAGE : EXIT_ERROR;
    } else if (invocation.answer) {
        invocation.answer(stdout);
    } else {
        exit_status = run_shell(&invocation);
    }
    invocation_free(&invocation);
    return exit_status;
}
