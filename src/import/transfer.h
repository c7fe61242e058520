/* transfer.h (untrusted): a plain SQLite file on one side and a job on the other. A failure on either side is
 * the job's, and nothing is done after it. Formats are sqlite3_mprintf's. */
#pragma once

#include "import/plain_file.h"
#include "load/import.h"
#include "load/job.h"

struct transfer {
    const struct plain_file *source;
    struct job job; /* on the target */
    enum on_existing on_existing;
    struct text_list appended; /* the tables that the target had, and keeps */
    struct summary *summary;
    bool without_rows;       /* a rehearsal */
    const char *type, *name; /* of what is being copied, for messages; NULL for the file as a whole */
    uint64_t tables, rows;
    bool is_explained;
    struct ss_error *error;
};

/* Returns the job's status. The first call after a failure blames the current object for it, in `error`. */
ss_status transfer_explain(struct transfer *transfer);

/* NULL after a failure. The caller finalizes it. */
sqlite3_stmt *source_query(struct transfer *transfer, const char *format, ...);
bool source_next(struct transfer *transfer, sqlite3_stmt *query);
/* Never NULL. */
const char *source_text(sqlite3_stmt *query, int column);
/* The first value of the first row, or 0. */
int64_t source_number(struct transfer *transfer, const char *format, ...);

/* Runs an INSERT, with as many parameters as `rows` has columns, for each row. Finalizes `rows`, and counts
 * them. */
uint64_t transfer_rows(struct transfer *transfer, sqlite3_stmt *rows, const char *insert_format, ...);
