/* formats.h (untrusted): records on standard output. */
#pragma once

#include "bench/output/record.h"

/* A column that no row has a value for is left out, and so is its room. */
struct table_column {
    const char *title, *key; /* a list of them ends with zeroes */
    double scale;            /* by which a number is multiplied; 0 for none */
    int decimals;
    bool is_size; /* in bytes */
    bool has_bar; /* one column's values are also drawn, after the last column */
};

/* A row for `first` and each object after it. */
void write_record_table(const struct record *first, const struct table_column *columns);
void write_record_json(const struct record *object);
/* A row for each of `runs`, led by the values in `facts` and in its objects. Lists have no place in it. */
void write_record_csv(const struct record *facts, const struct record *runs);
