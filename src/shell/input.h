/* input.h (untrusted): turns lines, typed or read, into dot-commands and batches of SQL, and runs them. */
#pragma once

#include "shell/run_sql.h"
#include "shell/source.h"
#include "text/scanner.h"

/* All zeroes but for `origin.kind` is a fresh one. */
struct input {
    struct origin origin; /* of the SQL that is waiting */
    size_t line_number;
    struct writer sql; /* lines that do not end with a whole statement yet, and a NUL past its size */
    struct scanner scanner;
    bool has_statement; /* `sql` is more than space and comments */
};

/* Takes a line without its line ending, and may change it. Returns the settled outcome of whatever it ran. */
ss_status input_line(struct shell *shell, struct input *input, char *line);
/* Runs a last statement that lacks its semicolon. */
ss_status input_finish(struct shell *shell, struct input *input);
/* Drops the SQL that is waiting, and its memory. */
void input_discard(struct input *input);

/* Prints input back under .echo. */
void echo_input(const struct shell *shell, const char *text);

/* Runs the script in a file, as .read does. */
ss_status read_script(struct shell *shell, const char *path);
/* Runs every line, or those up to the first failure under .bail. Returns the last failure. */
ss_status run_script(struct shell *shell, const struct source *source);
