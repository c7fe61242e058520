/* table.h (untrusted): a table on its way into the database, and the CSV and JSON files that fill it. Its
 * columns are the union of theirs. The files are read twice: to survey every value, and then to load. */
#pragma once

#include "tabular/layout.h"
#include "tabular/survey.h"

enum {
    KEY_SLOTS = 4096
};

enum affinity {
    AFFINITY_NONE, /* also that of a column which is yet to be made */
    AFFINITY_TEXT,
    AFFINITY_NUMERIC,
    AFFINITY_INTEGER,
    AFFINITY_REAL,
};

struct table_column {
    char *name;
    char *original; /* as the file has it */
    struct survey survey;
    bool is_key;
    /* Of the database's column, if it has one. */
    enum affinity affinity;
    enum {
        HOLDS_NOTHING,
        HOLDS_NUMBERS,
        HOLDS_ISO_DATES,
        HOLDS_OTHER_TEXT
    } holds;
    /* Decided after the survey. */
    enum reading reading;
    const char *type;
    bool empty_is_null;
    char remarks[CAUSE_BYTES];
};

struct sheet {
    const struct input_file *file;
    bool is_json;
    char usual_delimiter;
    struct layout layout;
    size_t width;
    size_t *positions; /* of a CSV file's columns in the table */
    /* Counted by the survey. */
    bool is_all_utf8;
    uint64_t blank_rows, spanning_rows, told_nulls;
    uint64_t total_line;   /* of a last row that looks like a sum of the others, or 0 */
    size_t rejects_number; /* after the loading: its place among the import's rejects files, from 1; or 0 */
};

struct table {
    char *name;
    struct tabular_options *options;
    struct sheet *sheets;
    size_t sheet_count;
    struct table_column *columns;
    uint16_t by_key[KEY_SLOTS]; /* a hash table of JSON's keys: a position plus 1, or 0 */
    size_t column_count;
    size_t left_out_count; /* of the last columns, which the database does not get */
    size_t longest_row;
    bool may_lack_cells; /* and the database has a value or a default to put in their place */
    bool has_bare_cell;  /* if not, "" is the files' only way to write NULL */
};

/* Both return false for lack of memory. */
bool table_add_sheet(struct table *table, struct sheet sheet);
bool table_add_column(struct table *table, const char *name, struct text original);
/* As SQLite compares names. NULL if there is none. */
struct table_column *table_find_column(const struct table *table, struct text name);
/* The columns that the database gets. */
size_t table_width(const struct table *table);
void table_free(struct table *table);
