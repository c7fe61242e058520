/* sample.h (untrusted): the shapes of a CSV file's first records under one delimiter, and which of them is
 * the header. In doubt it is the first: a title that is kept gets noticed, and rows that are dropped may not.
 */
#pragma once

#include "tabular/records.h"

enum {
    SAMPLE_ROWS = 200
};

/* Of a record that is not blank. The masks cover its first 64 cells. */
struct shape {
    uint64_t line;
    size_t width, filled;
    uint64_t used, words, figures, years; /* figures are numbers and dates, and include the years */
    bool follows_blank, is_comment, is_padded, ends_empty;
    struct excerpt start;
};

struct sample {
    char delimiter;
    struct shape shapes[SAMPLE_ROWS];
    size_t count;
    size_t width;          /* the commonest above 1, or 0 */
    size_t votes, dissent; /* the records that have it, and those below the first of them that do not */
    uint64_t first_vote;   /* a line */
};

/* A line that cannot be read only ends the sample. The reading of the rows will come to it in its turn. */
void take_sample(struct sample *sample, struct lines *lines, struct dialect dialect, struct records *records,
                 struct record *record);

struct header_guess {
    size_t index;
    bool is_over_figures; /* its words stand over columns of numbers or dates */
    bool is_doubtful;     /* what is above it could as well be the header of a single column */
};

struct header_guess guess_header(const struct sample *sample, char usual_delimiter);
/* If the header could be a title, or a detail under one, the line of an early one that names every column; or
 * else 0. */
uint64_t find_rival_header(const struct sample *sample, size_t header);
/* The line of an early row that has only words where the others have figures, or 0. */
uint64_t find_second_header(const struct sample *sample, size_t header);
/* Whether the rows below the header, and not the header, all end with a delimiter. */
bool rows_end_with_delimiter(const struct sample *sample, size_t header);
