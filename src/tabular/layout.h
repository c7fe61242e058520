/* layout.h (untrusted): finds, from the first rows of a CSV file, its delimiter and the line of its header.
 */
#pragma once

#include "tabular/options.h"
#include "tabular/records.h"

struct layout {
    struct dialect dialect;
    uint64_t first_line;  /* of the header, or of the data if there is none */
    size_t title_count;   /* the rows that were passed over above the header */
    struct excerpt title; /* the start of the first */
    bool rows_end_with_delimiter;
    bool header_looks_like_data;
    uint64_t
        rival_header_line; /* of the header, if the row that is taken for it is a title after all; or 0 */
    uint64_t second_header_line; /* of a first row that has only words above the others' numbers, or 0 */
};

/* `usual_delimiter` is that of a file in which none shows. */
ss_status find_layout(const struct input_file *file, const struct tabular_options *options,
                      char usual_delimiter, struct layout *layout, struct ss_error *error);
/* Opens the lines and moves to just before `first_line`. */
ss_status open_lines_at(struct lines *lines, const struct input_file *file, const char *encoding,
                        uint64_t first_line, struct ss_error *error);
/* As messages name it. */
struct excerpt delimiter_name(char delimiter);
