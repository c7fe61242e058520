/* transfer.h (untrusted): a plain SQLite file on one side and a client on the other. Like a cursor, a
 * transfer remembers its first failure and does nothing after it. Formats are sqlite3_mprintf's. */
#pragma once

#include "import/import.h"
#include "import/plain_file.h"

struct transfer {
    const struct plain_file *source;
    struct client *target;
    enum on_existing on_existing;
    struct text_list appended; /* the tables that the target had, and keeps */
    struct summary *summary;
    bool without_rows;       /* a rehearsal */
    const char *type, *name; /* of what is being copied, for messages; NULL for the file as a whole */
    uint64_t tables, rows;
    ss_status status;
    struct ss_error *error;
};

/* Says that the current object cannot be imported, and why. */
void transfer_fail(struct transfer *transfer, ss_status status, const char *format, ...);

/* NULL after a failure. The caller finalizes it. */
sqlite3_stmt *source_query(struct transfer *transfer, const char *format, ...);
bool source_next(struct transfer *transfer, sqlite3_stmt *query);
/* Never NULL. */
const char *source_text(sqlite3_stmt *query, int column);
/* The first value of the first row, or 0. */
int64_t source_number(struct transfer *transfer, const char *format, ...);

/* Runs the first statement alone, so that text from the file cannot bring a second. Returns as source_number.
 */
int64_t target_run(struct transfer *transfer, const char *format, ...);
/* The same for a text, for sqlite3_free; NULL if there is none. */
char *target_text(struct transfer *transfer, const char *format, ...);

/* Runs an INSERT, with as many parameters as `rows` has columns, for each row. Finalizes `rows`, and counts
 * them. */
uint64_t transfer_rows(struct transfer *transfer, sqlite3_stmt *rows, const char *insert_format, ...);
