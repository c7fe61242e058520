/* convert.h (untrusted): turns a cell into the value that its column's reading gives. */
#pragma once

#include "tabular/table.h"

/* False, with the cause, if the cell cannot be read so, or the database would alter the value. The value may
 * point into the cell or into `result`. */
bool convert_cell(const struct table_column *column, const struct cell *cell, struct reading_result *result,
                  char cause[CAUSE_BYTES]);
/* The cause for a value that the column's reading does not take. */
void explain_miss(const struct table_column *column, struct excerpt value, char cause[CAUSE_BYTES]);
