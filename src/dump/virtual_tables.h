/* virtual_tables.h (untrusted): a dump writes a virtual table's row into sqlite_schema and its storage into
 * shadow tables, and defensive mode allows neither. So the virtual table waits, while those load as the
 * ordinary tables that they are without it. Then they are dropped, it is made, and their rows go in through
 * its module.
 */
#pragma once

#include "load/job.h"
#include "load/summary.h"

void postpone_virtual_table(struct job *job, const char *definition);
/* One that cannot be made fails the job, but leaves its ordinary tables and does not stop the others. */
void make_waiting_tables(struct job *job, struct summary *summary);
