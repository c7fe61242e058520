/* summary.h (untrusted): what an import did and decided, kept until it is known to have succeeded.
 * All zeroes is an empty one. */
#pragma once

#include "text/text_list.h"

struct summary {
    uint64_t tables, rows, rejected_rows;
    struct text_list lines;
};

void summary_add(struct summary *summary, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* On standard error. */
void summary_print(const struct summary *summary);
void summary_free(struct summary *summary);

/* For `"%" PRIu64 " row%s"`. */
#define COUNTED(count) (uint64_t)(count), (count) == 1 ? "" : "s"
