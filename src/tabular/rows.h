/* rows.h (untrusted): one reading of a sheet, whatever its format, as rows in the order of its table's
 * columns. */
#pragma once

#include "tabular/json.h"
#include "tabular/table.h"

struct rows {
    const struct cell *cells; /* one for each column; of no use if the record has a fault */
    struct record record;
    struct lines lines;   /* whose status is the reading's */
    struct writer header; /* as the file has it */
    uint64_t count, blank_count, told_nulls;
    bool has_met_other_text; /* than UTF-8 */
    struct table *table;
    struct sheet *sheet;
    const char *verb;
    struct records csv;
    struct json *json;
    bool is_held; /* the record has been read, and not yet given out */
    bool is_in_order;
    size_t positions[COLUMNS_MAX];
    struct cell placed[COLUMNS_MAX];
    char fault[CAUSE_BYTES];
};

/* NULL, with the error set, after a failure. `verb` is for the line of progress. */
struct rows *rows_open(struct table *table, struct sheet *sheet, const char *verb, struct ss_error *error);
/* Passes over blank rows. */
bool rows_next(struct rows *rows);
/* Returns how the reading ended. */
ss_status rows_close(struct rows *rows);

/* "FILE, line N: CAUSE", and how to go on without the row. */
ss_status fail_at_row(struct ss_error *error, struct place place, const char *cause);
