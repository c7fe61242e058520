/* literal.h (untrusted): spells values as SQL that gives them back exactly. The spelling is sqlite3's
 * wherever that does. */
#pragma once

#include "dump/job.h"

/* All zeroes but for `keeps_newlines` is a fresh one. */
struct speller {
    bool keeps_newlines;
    sqlite3 *db; /* the host's own SQLite, whose parser is asked what a number reads back as */
    sqlite3_stmt *parse_real;
};

/* A lack of memory fails `sql`. */
void write_literal(struct speller *speller, struct writer *sql, const struct value *value);
void speller_free(struct speller *speller);

/* Without a NUL. */
void write_sql(struct writer *sql, const char *text);
