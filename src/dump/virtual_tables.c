#include "dump/virtual_tables.h"

void postpone_virtual_table(struct job *job, const char *definition)
{
    (void)definition;
    job_fail(job, SS_SQL, "a dump's virtual tables cannot be loaded");
}

void make_waiting_tables(struct job *job, struct summary *summary)
{
    (void)job, (void)summary;
}
