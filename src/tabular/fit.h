/* fit.h (untrusted): matches the files' columns with those that the database's table has, and with --upsert's
 * key. */
#pragma once

#include "load/job.h"
#include "load/summary.h"
#include "tabular/table.h"

/* Sets each column's affinity, and what it holds. */
void fit_to_table(struct job *job, struct table *table, struct summary *remarks);
void mark_key(struct job *job, struct table *table);
