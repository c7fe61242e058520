/* script.h (untrusted): a file of SQL, a statement at a time. It holds one statement and the rest of its last
 * line. A failure stays in `lines`, and nothing is read after it. */
#pragma once

#include "load/lines.h"
#include "text/scanner.h"

struct script {
    struct lines lines;
    struct writer sql; /* with a NUL past its size */
    struct scanner scanner;
    size_t last_line_start;  /* in `sql` */
    const char *line_ending; /* of the first line, and so of the file; any other is data */
    bool is_from_sqlite3;    /* it opens as .dump's output does, so its text is the database's own bytes */
    uint64_t first_raw_line; /* the first such line that is not UTF-8, or 0 */
    const char *dialect;     /* the other database that its comments name, or NULL */
};

/* Close it whatever the result. */
ss_status script_open(struct script *script, const struct input_file *file, const char *encoding,
                      struct ss_error *error);
/* The statement is valid until the next call. False at the end, and after a failure. */
bool script_next(struct script *script, struct text *statement);
/* The line of a byte of the last statement. */
uint64_t script_line_of(const struct script *script, const char *byte);
/* Fails the script at that byte's line, and names its dialect if the comments or the statement show one. */
ss_status script_fail(struct script *script, const char *byte, const char *cause);
void script_close(struct script *script);
