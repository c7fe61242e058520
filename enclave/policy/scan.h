/* scan.h (trusted): reads our own statements, in SQLite's tokens. After its first failure a scan matches
 * nothing. */
#pragma once

#include <stdbool.h>

#include "common/status.h"

enum {
    NAME_BYTES_MAX = 255
};

struct name {
    char text[2 * NAME_BYTES_MAX + 3]; /* it is copied with its quotes */
};

struct scan {
    const char *text;     /* that an error's offset counts from */
    const char *token;    /* the next one that is no space or comment */
    size_t size;          /* of that; 0 at the end */
    const char *last;     /* the end of the token before it */
    const char *expected; /* set by a failure */
};

struct scan scan_of(const char *text);
void scan_skip(struct scan *scan);
/* A keyword, in any letter case, or a mark. */
bool scan_sees(const struct scan *scan, const char *word);
bool scan_takes(struct scan *scan, const char *word);
/* All of these keywords, with a space between each two, or none. */
bool scan_takes_all(struct scan *scan, const char *words);
void scan_requires(struct scan *scan, const char *word);
/* Bare or quoted. `what` is for the error. */
struct name scan_name(struct scan *scan, const char *what);
/* Also takes `main.` before it. */
struct name scan_object(struct scan *scan, const char *what);
/* From an opening bracket to past its partner. */
void scan_brackets(struct scan *scan);
/* Requires the end of a statement, and stays on its semicolon. */
ss_status scan_end(struct scan *scan, struct ss_error *error);
