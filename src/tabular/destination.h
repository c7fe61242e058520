/* destination.h (untrusted): the table in the database: makes, replaces or keeps it, and prepares its INSERT.
 */
#pragma once

#include "load/import.h"
#include "load/job.h"
#include "tabular/table.h"

struct destination {
    struct import *import;
    struct table *table;
    struct job job;
    bool existed;
    bool is_new;          /* made by this import, perhaps in the place of another */
    bool takes_every_row; /* it has no constraint or trigger, so several rows may share an INSERT */
    size_t rows_per_insert;
    struct statement *inserts[2]; /* alike: one fills while the other runs */
    struct statement *single_insert;
    int64_t rows_before; /* counted for --upsert alone */
    int64_t rows_added;
    struct text_list dependants; /* the SQL of the indexes and triggers of a table that is replaced */
    struct summary remarks;
};

/* Fails if the table exists and nothing was said about that. */
ss_status check_destination(struct import *import, struct table *table);

/* Decides the types, too. Close it whatever the result. */
ss_status destination_open(struct destination *destination, struct import *import, struct table *table);
/* After the last row. */
ss_status destination_finish(struct destination *destination);
void destination_close(struct destination *destination);
