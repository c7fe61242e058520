/* shell.c (untrusted): a shell's life. It opens the database, applies the flags, and then runs the arguments
 * or, if there are none, standard input. */
#include "shell/shell.h"

#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "console/interrupt.h"
#include "link/url.h"
#include "shell/input.h"
#include "shell/mode.h"
#include "shell/open.h"
#include "shell/options.h"
#include "shell/terminal.h"
#include "shell/violations.h"

enum {
    OUTPUT_BUFFER_BYTES = 64 * 1024
};

static struct output first_output(const struct invocation *invocation)
{
    struct output output = {
        .mode = find_mode("list"),
        .column_separator = "|",
        .row_separator = "\n",
    };

    if (isatty(STDOUT_FILENO) && !invocation->batch && !invocation->chooses_layout) {
        output.mode_follows_file = true;
        output.cells.wrap = DEFAULT_WRAP;
    }
    output_attach(&output, stdout);
    return output;
}

static bool is_over(const struct shell *shell)
{
    return shell->stopped || shell->leaving_input;
}

static bool goes_on_after(const struct shell *shell, ss_status status)
{
    return !is_over(shell) && status != SS_CANCELLED && (status == SS_OK || !shell->bail);
}

/* False if the shell is not to go on. */
static bool run_actions(struct shell *shell, const struct invocation *invocation)
{
    if (invocation->init_file &&
        !goes_on_after(shell, shell_settle(shell, read_script(shell, invocation->init_file))))
        return false;
    for (size_t i = 0; i < invocation->action_count; i++)
        if (!goes_on_after(shell, run_action(shell, &invocation->actions[i])))
            return false;
    return true;
}

static void run_operands(struct shell *shell, const struct invocation *invocation)
{
    for (size_t i = 1; i < invocation->operand_count && !is_over(shell); i++) {
        if (invocation->operands[i][0] != '.')
            echo_input(shell, invocation->operands[i]);
        if (run_argument(shell, invocation->operands[i]) != SS_OK)
            break;
    }
    /* Ctrl-C may have come too late to fail a statement, but not too late to cut its output short. */
    if (interrupt_pending() && shell->exit_status == 0)
        shell_settle(shell, report_interrupted());
}

static void run_input(struct shell *shell, const struct invocation *invocation)
{
    struct source standard_input = { .file = stdin, .name = "<stdin>" };

    if (invocation->operand_count > 1) {
        run_operands(shell, invocation);
    } else if (!invocation->batch && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        run_terminal(shell);
    } else {
        shell_settle(shell, run_script(shell, &standard_input));
    }
}

/* The log is wanted most when the database no longer opens. */
static void show_log_if_asked(const struct invocation *invocation, const struct output *output)
{
    bool is_file = names_a_file(invocation->operands[0]) && !is_url(invocation->operands[0]);

    for (size_t i = 1; i < invocation->operand_count && is_file; i++)
        if (strcmp(invocation->operands[i], ".violations") == 0)
            print_events(output, invocation->asks_for_json, invocation->operands[0], 0);
}

static int run_shell(const struct invocation *invocation)
{
    static char buffer[OUTPUT_BUFFER_BYTES];
    struct shell shell = { .output = first_output(invocation),
                           .prompts = { "sqlshield> ", "      ...> " },
                           .bail = invocation->bail };

    if (!shell.output.terminal)
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    ss_status opening = switch_database(&shell, invocation->operands[0], &invocation->client);

    if (opening != SS_OK) {
        show_log_if_asked(invocation, &shell.output);
        return exit_status_of(leave_database(&shell, opening));
    }
    broken_pipe_defer();
    if (run_actions(&shell, invocation))
        run_input(&shell, invocation);
    shell_settle(&shell, redirection_end(&shell));

    int closing = exit_status_of(leave_database(&shell, shell.exit_status ? SS_SQL : SS_OK));

    dump_filter_free(&shell.dump_filter);
    output_free(&shell.output);
    broken_pipe_deliver();
    return closing > shell.exit_status ? closing : shell.exit_status;
}

int shell_main_unless_typo(int argc, char **argv, const char *meant)
{
    struct invocation invocation;
    struct ss_error error;
    int exit_status = 0;

    ss_status status = parse_invocation(&invocation, argc, argv, &error);

    if (status != SS_OK) {
        report("sqlshield: %s\n`sqlshield help` lists the options.", error.message);
        exit_status = status == SS_INVALID ? EXIT_USAGE : EXIT_ERROR;
        if (meant)
            report("If %s was to be a command, did you mean `sqlshield %s`?", argv[1], meant);
    } else if (meant && starts_with_nonsense(&invocation)) {
        exit_status = exit_status_of(
            report_failure(SS_INVALID, "%s is neither a command nor a database: did you mean `sqlshield %s`?",
                           argv[1], meant));
    } else if (invocation.answer) {
        invocation.answer(stdout);
    } else {
        exit_status = run_shell(&invocation);
    }
    invocation_free(&invocation);
    return exit_status;
}

int shell_main(int argc, char **argv)
{
    return shell_main_unless_typo(argc, argv, NULL);
}
