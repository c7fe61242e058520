/* number.h (untrusted): reads numbers out of text. `mark` is the decimal mark, '.' or ','. */
#pragma once

#include "common/wire.h"
#include "text/display.h"

/* Only what a number keeps whole: no plus sign, leading zero or digit that a double would lose. */
bool read_exact_number(struct text text, char mark, struct value *number);
/* Those too, and numbers as people write them: $1,200, 45%, (3.50), 1 234, Inf. The signs of currency and
 * percentage are dropped. */
bool read_formatted_number(struct text text, char mark, struct value *number);
/* Whether a column of numeric affinity would turn the text into a number. */
bool sqlite_takes_for_number(struct text text);
bool fits_in_double(int64_t integer);
