/* exact_literal.h (untrusted): spells values as SQL that gives them back exactly. The spelling is that of
 * sqlite3's insert mode wherever that does. */
#pragma once

#include "common/wire.h"

void write_exact_literal(struct writer *sql, const struct value *value, bool keeps_newlines);
/* Without a NUL. */
void write_sql(struct writer *sql, const char *text);
