/* filter.h (untrusted): turns what sqlite3 writes in a dump, and the enclave refuses, into SQL that it takes.
 * Every statement of a script passes through here first. Most cost a look at their first words. */
#pragma once

#include "dump/head.h"
#include "load/job.h"
#include "load/summary.h"

/* All zeroes is a fresh one. It may outlive a transaction and a client. */
struct dump_filter {
    bool may_have_waiting; /* virtual tables; the database has the list, so that a rollback undoes it */
    struct writer rewritten;
    struct summary summary; /* decisions, and what to add to a count of the rows that statements inserted */
};

/* Takes one statement, and leaves in `sql` what to run in its place: itself, a translation that is valid
 * until the next call, or nothing. After a failure, which is the job's, run nothing. */
void dump_filter_pass(struct dump_filter *filter, struct job *job, struct text *sql);
/* Makes the virtual tables that are waiting. A COMMIT that passes through the filter does this too. */
void dump_filter_settle(struct dump_filter *filter, struct job *job);
void dump_filter_free(struct dump_filter *filter);

/* The CREATE VIRTUAL TABLE that the statement would write into sqlite_schema, for sqlite3_free; or else NULL.
 */
char *virtual_table_in(struct job *job, const struct head *head);
