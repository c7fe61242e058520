/* mode.h (untrusted): the output modes. A mode is a row of one table and a function that prints a result.
 * None prints anything, not even a header, for a result without rows. */
#pragma once

#include "shell/result.h"

struct mode {
    const char *name;
    void (*print)(struct result *result);
    const char *column_separator; /* what .mode sets; NULL leaves the present one */
    const char *row_separator;
    bool wraps;
};

/* By name or unique prefix; else NULL. */
const struct mode *find_mode(const char *prefix);

void print_list(struct result *result);
void print_csv(struct result *result);
void print_json(struct result *result);
void print_box(struct result *result);

/* In quotes, and valid whatever the bytes are. */
void write_json_string(const struct output *output, struct text text);

/* These take the place of the mode for EXPLAIN and EXPLAIN QUERY PLAN. */
void print_program(struct result *result);
void print_query_plan(struct result *result);
