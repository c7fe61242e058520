/* full_text.h (untrusted): what the definition of a full-text table says about where its text is. */
#pragma once

#include "load/job.h"

/* 3, 4 or 5; 0 for any other module. */
int full_text_version(const char *definition);
/* The option's value for sqlite3_free, or NULL if it has none. FTS3 takes what looks like one for a column.
 */
char *full_text_option(struct job *job, const char *definition, const char *name);
