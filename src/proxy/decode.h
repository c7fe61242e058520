/* decode.h (untrusted): PostgreSQL's values as SQLite's. Truth becomes 1 or 0, and a date, time or UUID its
 * usual text. A numeric becomes a number if one holds it exactly, and else stays text. */
#pragma once

#include "proxy/fault.h"
#include "proxy/types.h"

/* The value points into `given` or into `scratch`, which is emptied first. */
bool pg_decode(struct text given, const struct pg_type *type, bool is_binary, struct writer *scratch,
               struct value *value, struct pg_fault *fault);
/* The spellings that PostgreSQL has for a truth value. */
bool pg_parse_truth(struct text text, bool *truth);
