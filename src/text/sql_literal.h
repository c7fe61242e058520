/* sql_literal.h (untrusted): values as SQL, in the three spellings of sqlite3's output modes. */
#pragma once

#include "common/wire.h"

enum literal_style {
    LITERAL_IN_CELL,   /* --quote, whose cell shows a NUL as an escape */
    LITERAL_QUOTED,    /* the quote mode */
    LITERAL_IN_INSERT, /* the insert mode: on one line, and infinity as a number */
};

void write_sql_literal(struct writer *sql, const struct value *value, enum literal_style style);
