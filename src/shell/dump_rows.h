/* dump_rows.h (untrusted): writes a table's rows as INSERT statements, one at a time. */
#pragma once

#include "load/job.h"
#include "shell/output.h"

enum rowids {
    ROWIDS_LOOSE,
    ROWIDS_KEPT, /* written out only if loading the rows in order would give them others */
    ROWIDS_WRITTEN,
};

/* Stops, without failing the job, once the output cannot be written. */
void dump_rows(struct job *job, const struct output *output, bool keeps_newlines, const char *table,
               enum rowids rowids);
