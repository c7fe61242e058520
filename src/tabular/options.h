/* options.h (untrusted): what the user said about CSV and JSON files. Zeroes leave it to the importer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "text/display.h"

enum wanted_type {
    WANTED_ANY,
    WANTED_TEXT,
    WANTED_INTEGER,
    WANTED_REAL,
    WANTED_NUMBER,
    WANTED_DATE,
};

/* A --type or a --date-format. */
struct column_rule {
    struct text column; /* `bytes` is NULL for every column */
    enum wanted_type type;
    const char *date_format;
    bool is_used;
};

struct tabular_options {
    const char *encoding;
    char delimiter;
    char decimal_mark;
    bool has_no_header, has_no_quotes;
    bool has_skip; /* then no title is looked for */
    uint64_t skip;
    const char **nulls;
    size_t null_count;
    struct column_rule *rules;
    size_t rule_count;
    const char *key; /* the columns of --upsert, between commas */
    bool skips_bad_rows;
    bool is_dry_run;
};
