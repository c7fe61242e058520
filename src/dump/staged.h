/* staged.h (untrusted): a virtual table that has just been made, and copies of the shadow tables that the
 * dump had for it. The copies are temporary tables, which the enclave pages and encrypts. */
#pragma once

#include "load/job.h"
#include "load/summary.h"

/* Followed by a shadow table's suffix, the name of its copy. */
#define STAGED_NAME "sqlshield_staged"
#define STAGED "temp." STAGED_NAME

struct staged {
    struct job *job;
    struct summary *summary;
    const char *name;
    const char *definition;
};

/* Each fills the table from the copies, and returns how many rows that was. */
int64_t feed_full_text(const struct staged *table);
int64_t feed_rtree(const struct staged *table);

bool is_staged(const struct staged *table, const char *suffix);
/* The table's visible columns, each as `format` spells its name, between commas. For sqlite3_free. */
char *list_staged_columns(const struct staged *table, const char *format);
