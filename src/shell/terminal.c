/* terminal.c (untrusted): the prompt. History holds the user's SQL, so it never goes to a disk. */
#include "shell/terminal.h"

#include <errno.h>
#include <linenoise.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "console/colour.h"
#include "console/interrupt.h"
#include "shell/banner.h"
#include "shell/completion.h"
#include "shell/input.h"
#include "text/words.h"

enum {
    HISTORY_LINES = 1000,
    TYPED_AHEAD_MAX = 2, /* bytes; more than that behind a Tab were pasted with it */
    TAB_RUN_MAX = 32,
};

struct prompt {
    struct shell *shell;
    struct input input;
};

static void add_choice(linenoiseCompletions *choices, struct text kept, struct text added)
{
    char *line = sqlite3_mprintf("%.*s%.*s", (int)kept.size, kept.bytes, (int)added.size, added.bytes);

    if (line)
        linenoiseAddCompletion(choices, line);
    sqlite3_free(line);
}

/* The editor swallows a Tab that it has asked about, and takes the next choice at each further one. */
static void keep_tabs(linenoiseCompletions *choices, const char *line)
{
    char tabs[TAB_RUN_MAX];

    memset(tabs, '\t', sizeof tabs);
    for (size_t count = 1; count <= sizeof tabs; count++)
        add_choice(choices, text_of(line), (struct text){ tabs, count });
}

static void add_completions(linenoiseCompletions *choices, const char *line, const struct prompt *prompt)
{
    const struct writer *waiting = &prompt->input.sql;
    size_t line_start = waiting->size ? waiting->size + 1 : 0;
    char *text =
        sqlite3_mprintf(line_start ? "%s\n%s" : "%s%s", line_start ? (char *)waiting->bytes : "", line);
    struct completions found = { 0 };

    if (text)
        find_completions(prompt->shell->client, text, &found);
    for (size_t i = 0; i < found.words.count && found.start >= line_start; i++)
        add_choice(choices, (struct text){ line, found.start - line_start }, text_list_at(&found.words, i));
    text_list_free(&found.words);
    sqlite3_free(text);
}

/* A Tab in pasted SQL is part of the SQL, and one that follows no word indents. */
static void on_tab(const char *line, linenoiseCompletions *choices, void *prompt)
{
    int unread = 0;

    ioctl(STDIN_FILENO, FIONREAD, &unread);
    if (unread <= TYPED_AHEAD_MAX && line[strspn(line, WHITE_SPACE)])
        add_completions(choices, line, prompt);
    if (!choices->len && (unread || !line[0] || strchr(WHITE_SPACE, line[strlen(line) - 1])))
        keep_tabs(choices, line);
}

static char *read_line(const struct prompt *prompt)
{
    char text[sizeof STYLE_STRONG + SETTING_SIZE + sizeof STYLE_PLAIN];

    snprintf(text, sizeof text, takes_colour(stdout) ? STYLE_STRONG "%s" STYLE_PLAIN : "%s",
             prompt->shell->prompts[prompt->input.sql.size > 0]);
    errno = 0;
    return linenoise(text);
}

/* False at the end of the input. */
static bool prompt_once(struct prompt *prompt)
{
    interrupt_clear();
    prompt->shell->abandoning = false;

    char *line = read_line(prompt);

    /* On a terminal without line editing, Ctrl-C is a signal that breaks the read. */
    if (interrupt_pending() || (!line && errno == EAGAIN)) {
        clearerr(stdin);
        input_discard(&prompt->input);
    } else if (!line) {
        input_finish(prompt->shell, &prompt->input);
        return false;
    } else {
        if (line[0])
            linenoiseHistoryAdd(line);
        input_line(prompt->shell, &prompt->input, line);
    }
    free(line);
    return true;
}

void run_terminal(struct shell *shell)
{
    struct prompt prompt = { .shell = shell, .input.origin.kind = FROM_TERMINAL };

    shell->interactive = true;
    shell_settle(shell, print_banner(shell));
    linenoiseSetMultiLine(1);
    linenoiseHistorySetMaxLen(HISTORY_LINES);
    linenoiseSetCompletionCallback(on_tab, &prompt);
    while (!shell->stopped && !shell->leaving_input && prompt_once(&prompt))
        continue;
    linenoiseSetCompletionCallback(NULL, NULL);
    input_discard(&prompt.input);
    linenoiseHistoryFree();
}
