/* mode.h (untrusted): the output modes. A mode is a row of one table and a function that prints a result.
 * None prints anything, not even a header, for a result without rows. */
#pragma once

#include "shell/result.h"

typedef void result_printer(struct result *result);

struct mode {
    const char *name;
    result_printer *print;
    const char *column_separator; /* what .mode sets; NULL leaves the present one */
    const char *row_separator;
    bool aligns;
    const char *variant_of; /* the mode that this one chooses, with other settings */
};

/* NULL past the last. */
const struct mode *mode_at(size_t index);
/* By name or prefix; else NULL. */
const struct mode *find_mode(const char *prefix);
/* With its separators. */
void choose_mode(struct output *output, const struct mode *mode);
/* Its name and options, as a line. */
void describe_mode(const struct output *output);

result_printer print_ascii_table, print_box, print_column, print_count, print_csv, print_excel, print_html,
    print_insert, print_json, print_lines, print_list, print_markdown, print_nothing, print_quote, print_tcl;
/* These take the place of the mode for EXPLAIN and EXPLAIN QUERY PLAN. */
result_printer print_program, print_query_plan;

/* Writes the separator that follows a column. */
void end_field(const struct result *result, size_t column);
/* Both in quotes, and valid whatever the bytes are. */
void write_json_string(const struct output *output, struct text text);
void write_c_string(const struct output *output, struct text text);
