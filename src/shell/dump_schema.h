/* dump_schema.h (untrusted): writes the main schema as SQL, from one snapshot, holding one row at a time. */
#pragma once

#include "load/job.h"
#include "shell/output.h"

struct dump_options {
    bool data_only;
    bool keeps_newlines;
    bool skips_system_tables;
    bool writes_rowids;
    char **patterns; /* LIKE patterns of names; none stands for everything */
    size_t pattern_count;
};

/* After a failure, which is the job's, the output ends with a ROLLBACK. */
void dump_database(struct job *job, const struct dump_options *options, const struct output *output);
