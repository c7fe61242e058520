/* insert.h (untrusted): the SQL that puts one row into the table. It has a parameter for each column. If the
 * table's rows may lack cells, one more holds a '1' or a '0' for each, and a cell that is lacking leaves the
 * column as it was, or at its default. */
#pragma once

#include "load/job.h"
#include "tabular/table.h"

void write_insert(struct job *job, sqlite3_str *sql, const struct table *table);

/* Extends an INSERT without a key or lacking cells. */
void write_further_row(sqlite3_str *sql, const struct table *table);

enum column_choice {
    ALL_COLUMNS,
    KEY_COLUMNS,
};

/* In quotes, between commas. */
void write_column_names(sqlite3_str *sql, const struct table *table, enum column_choice choice);
