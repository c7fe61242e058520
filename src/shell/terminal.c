/* terminal.c (untrusted): the prompt. History holds the user's SQL, so it never goes to a disk. */
#include "shell/terminal.h"

#include <errno.h>
#include <linenoise.h>
#include <stdlib.h>

#include "shell/banner.h"
#include "shell/input.h"
#include "shell/interrupt.h"

enum {
    HISTORY_LINES = 1000
};

/* False at the end of the input. */
static bool prompt_once(struct shell *shell, struct input *input)
{
    interrupt_clear();
    shell->abandoning = false;
    errno = 0;

    char *line = linenoise(shell->prompts[input->sql.size > 0]);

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

    shell->interactive = true;
    shell_settle(shell, print_banner(shell));
    linenoiseSetMultiLine(1);
    linenoiseHistorySetMaxLen(HISTORY_LINES);
    while (!shell->stopped && !shell->leaving_input && prompt_once(shell, &input))
        continue;
    input_discard(&input);
    linenoiseHistoryFree();
}
