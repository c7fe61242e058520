/* terminal.c (untrusted): banner and prompt. History holds the user's SQL, so it never goes to a disk. */
#include "shell/terminal.h"

#include <errno.h>
#include <linenoise.h>
#include <stdlib.h>

#include "host/about.h"
#include "shell/input.h"
#include "shell/interrupt.h"
#include "shell/result.h"

enum {
    HISTORY_LINES = 1000
};

static const char first_prompt[] = "sqlshield> ";
static const char continuation_prompt[] = "      ...> ";

static void print_protection(const char *mode_name)
{
    const struct vme_mode *mode = NULL;
    struct ss_error error;

    printf("sqlshield %s, %s back end\n%s\n", SQLSHIELD_VERSION, backend_name(), backend_protection());
    if (parse_vme_mode(mode_name, &mode, &error) == SS_OK)
        printf("VME mode %s: cold pages are %s.\n", mode->name,
               mode->encrypts ? "encrypted and authenticated" : "authenticated but NOT encrypted");
    puts("The database is in memory and ends with this shell. Enter \".help\" for help.");
}

/* Asks for the mode, because -cmd may have changed it. */
static ss_status print_banner(struct shell *shell)
{
    struct text_list mode = { 0 };
    ss_status status = query_collect(shell, "PRAGMA vme_mode", NULL, 0, &mode);

    if (status == SS_OK)
        print_protection(mode.count ? text_list_at(&mode, 0).bytes : "");
    text_list_free(&mode);
    return status;
}

/* False at the end of the input. */
static bool prompt_once(struct shell *shell, struct input *input)
{
    interrupt_clear();
    errno = 0;

    char *line = linenoise(input->sql.size ? continuation_prompt : first_prompt);

    /* On a terminal without line editing, Ctrl-C is a signal that breaks the read. */
    if (interrupt_pending() || (!line && errno == EAGAIN)) {
        clearerr(stdin);
        input_discard(input);
    } else if (!line) {
        input_finish(shell, input);
        return false;
    } else {
        if (line[0])
            linenoiseHistoryAdd(line);
        input_line(shell, input, line);
    }
    free(line);
    return true;
}

void run_terminal(struct shell *shell)
{
    struct input input = { .origin.kind = FROM_TERMINAL };

    shell_settle(shell, print_banner(shell));
    linenoiseSetMultiLine(1);
    linenoiseHistorySetMaxLen(HISTORY_LINES);
    while (!shell->stopped && !shell->leaving_input && prompt_once(shell, &input))
        continue;
    input_discard(&input);
    linenoiseHistoryFree();
}
