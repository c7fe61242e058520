/* spell.h (untrusted): numbers and values as short texts for people. */
#pragma once

#include "common/wire.h"
#include "text/display.h"

struct words {
    char text[48];
};

/* "1,234,567" */
struct words spell_count(uint64_t count);
/* "1 row", "2 rows" */
struct words spell_amount(uint64_t count, const char *noun);
/* "0.25", "12", "3.4k", "1.2M" */
struct words spell_roughly(double number);
/* "0.31 ms", "2.5 s", "3 min" */
struct words spell_seconds(double seconds);

/* For a cell of one line. A blob is shown by its first bytes. */
struct text spell_value(const struct value *value, struct words *scratch);
/* NAN unless it is a finite number. */
double value_number(const struct value *value);
