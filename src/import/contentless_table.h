/* contentless_table.h (untrusted): fills the transfer's current table, a full-text index that keeps no text.
 */
#pragma once

#include "import/transfer.h"

/* Returns the number of rows. */
uint64_t copy_contentless(struct transfer *transfer, const char *sql);
