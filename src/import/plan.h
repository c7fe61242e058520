/* plan.h (untrusted): the files of one import, as steps in their order. CSV and JSON files for the same table
 * are one step, so that its types suit them all. */
#pragma once

#include "import/format.h"
#include "load/import.h"
#include "tabular/table.h"

struct step {
    const struct input_file *file; /* the first */
    enum format format;
    struct table table; /* has sheets only for CSV and JSON */
};

/* Zeroes, and then the first three. */
struct plan {
    struct tabular_options options;
    const char *table_name; /* NULL to name each after its file */
    enum format format;
    struct input_file *files;
    size_t file_count;
    struct step *steps;
    size_t step_count;
    struct text_list rejects_made;
};

/* Opens the files, and reads only enough of each to know its format. */
ss_status plan_open(struct plan *plan, char *const *paths, size_t count, struct ss_error *error);
/* Refuses, before any long reading, the tables that the database already has. */
ss_status plan_check(struct plan *plan, struct import *import);
/* The long reading that needs no database, and so is not to keep a transaction idle. */
ss_status plan_survey(struct plan *plan, struct ss_error *error);
/* Tries what can be tried without rows on a database in memory, so that most refusals come before a file and
 * a key are made. */
ss_status plan_rehearse(struct plan *plan, enum on_existing on_existing, struct ss_error *error);
/* Begins the transaction, and leaves it open whatever the result. */
ss_status plan_run(struct plan *plan, struct import *import);
/* Unless the import has been committed, its rejects files go too. */
void plan_close(struct plan *plan, bool is_committed);
