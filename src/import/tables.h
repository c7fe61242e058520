/* tables.h (untrusted): makes the transfer's current table in the target, from its `sql`, and fills it. */
#pragma once

#include "import/transfer.h"

void copy_table(struct transfer *transfer, const char *sql);
/* The enclave lets nothing write to shadow tables, so rows go in through the module, which indexes them anew.
 */
void copy_virtual_table(struct transfer *transfer, const char *sql);
