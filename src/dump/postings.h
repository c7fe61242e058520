/* postings.h (untrusted): lists where each token of a full-text index occurs, as rows of (document, column's
 * number, position, token) in a table of the enclave's. */
#pragma once

#include "dump/staged.h"

/* Of the staged index. The host's SQLite reads it, in memory. */
void list_staged_fts5_postings(const struct staged *table, const char *postings);
/* Of the table itself. */
void list_fts5_postings(const struct staged *table, const char *postings);
/* Of the index in the tables `schema`.`prefix`_segdir and _segments. */
void list_fts4_postings(const struct staged *table, const char *schema, const char *prefix,
                        const char *postings);
