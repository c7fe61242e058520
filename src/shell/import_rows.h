/* import_rows.h (untrusted): feeds the records of a file to an INSERT, in batches. */
#pragma once

#include "shell/csv_reader.h"
#include "shell/state.h"

struct import_counts {
    size_t added;
    size_t refused;
};

/* A row that SQLite refuses is reported and counted, and the rest go on. Any other failure ends the run. */
ss_status import_rows(struct client *client, struct statement *insert, struct csv_reader *reader,
                      struct import_counts *counts);
