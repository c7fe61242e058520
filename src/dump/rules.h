/* rules.h (untrusted): which of a dump's statements an import runs, skips or refuses. Whatever runs stays
 * inside the database and inside the import's transaction. */
#pragma once

#include "dump/existing.h"

/* All zeroes but for `job` and `import` is a fresh one. */
struct rules {
    struct job *job;
    struct import *import;
    bool in_transaction;         /* the dump's own, which is only watched */
    char *outer_savepoint;       /* what began it, if BEGIN did not */
    struct writer cleared_table; /* the name, as spelled, that the last statement inserted into */
    bool fills_system_tables;
};

/* False if the statement is skipped, has been dealt with, or fails the job. */
bool rules_admit(struct rules *rules, const struct head *head);
/* After the last statement. */
void rules_finish(struct rules *rules);
void rules_free(struct rules *rules);
