/* survey.h (untrusted): tries each way of reading a column on every one of its cells, and keeps the score. */
#pragma once

#include "common/wire.h"
#include "tabular/cell.h"
#include "tabular/date.h"
#include "tabular/options.h"

enum reading {
    READ_EXACT_POINT,
    READ_EXACT_COMMA,
    READ_FORMATTED_POINT,
    READ_FORMATTED_COMMA,
    READ_DATE_AS_TOLD,
    READ_DAY_FIRST,
    READ_MONTH_FIRST,
    READ_TEXT, /* never fails, so it is not scored */
};

enum finding {
    FOUND_FRACTION = 1 << 0,
    FOUND_HUGE_INTEGER = 1 << 1, /* that a double would round */
    FOUND_RESPELLED_DATE = 1 << 2,
    FOUND_DATE_ORDER = 1 << 3,
    FOUND_SHORT_YEAR = 1 << 4,
};

struct place {
    const char *file;
    uint64_t line;
};

struct example {
    struct place place;
    struct excerpt value;
};

struct score {
    uint64_t hits, misses;
    unsigned findings; /* of the hits */
    struct example first_miss;
};

struct survey {
    enum wanted_type wanted;
    const char *date_format;
    char decimal_mark; /* if it was told; the readings with the other are then never tried */
    unsigned running;  /* a bit for each reading that is still being tried */
    struct score scores[READ_TEXT];
    uint64_t values;                 /* that are none of the next two, nor NULL */
    uint64_t markers, empty_strings; /* NA and its kin; "" */
    uint64_t strings, booleans;      /* JSON's, among the values */
    uint64_t spaced;                 /* values with a space at either end */
    struct example first_value, first_marker;
};

struct reading_result {
    struct value value;
    unsigned findings;
    struct date date;
};

void survey_begin(struct survey *survey, enum wanted_type wanted, const char *date_format, char decimal_mark);
/* The cell is not NULL. */
void survey_cell(struct survey *survey, const struct cell *cell, const struct place *place);
/* Whether the reading took every value, and there was one. */
bool survey_admits(const struct survey *survey, enum reading reading);
/* Whether it took half of them or more. */
bool survey_favours(const struct survey *survey, enum reading reading);

bool read_cell(const struct survey *survey, enum reading reading, const struct cell *cell,
               struct reading_result *result);
/* The spellings of "no value" that statistics programs, spreadsheets and databases write. */
bool is_missing_marker(struct text text);
bool is_number_reading(enum reading reading);
