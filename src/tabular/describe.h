/* describe.h (untrusted): the summary of a table that has been loaded. */
#pragma once

#include "tabular/destination.h"
#include "tabular/rejects.h"

void describe_sheet(struct summary *remarks, const struct table *table, const struct sheet *sheet,
                    const struct rejects *rejects);
/* Its rows, its columns, and then the destination's remarks. */
void describe_table(struct summary *summary, const struct destination *destination, uint64_t rows);
