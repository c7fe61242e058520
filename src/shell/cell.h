/* cell.h (untrusted): breaks a value into the lines of a table's cell. */
#pragma once

#include "shell/output.h"

/* Moves as much of `*rest` as makes one line into `line`, with tabs expanded and control characters escaped,
 * and returns its width. That is `limit` at most, unless a single character is wider. */
size_t cell_take_line(struct writer *line, struct text *rest, size_t limit, const struct output *output);
