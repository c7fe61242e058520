/* scanner.h (untrusted): finds where SQL statements end, in text that may still be growing, in linear time.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* All zeroes starts at the beginning of the text. */
struct scanner {
    size_t position;
    size_t statement_start;
    char closer;       /* what ends the open quote or comment, '*' standing for a block comment's end; or 0 */
    bool in_statement; /* something other than space, comments and semicolons has come since the last end */
    bool in_body;      /* a semicolon has not ended the statement, so it is a trigger or a procedure */
    size_t clause_size; /* characters since the last semicolon, without space and comments; exact up to 4 */
    char clause[3];     /* the first of them */
};

/* Moves past the end of the next statement, or returns false at the end of `sql`. The text may grow between
 * calls, by whole lines. It is changed during the call only. */
bool scan_statement(struct scanner *scanner, char *sql);
/* True if no statement, quote or block comment is open. */
bool scanner_at_rest(const struct scanner *scanner);
/* As sqlite3_complete, which does not know procedures. */
bool sql_is_complete(const char *sql);
