/* figure.h (untrusted): a chart of lines or of grouped bars. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "bench/timing.h"

enum {
    FIGURE_SERIES_MAX = 10,
    FIGURE_MARKS_MAX = 640,
    FIGURE_NAME_BYTES = 40
};

struct figure_mark {
    size_t series;
    double x;                                                /* of a point */
    char group[FIGURE_NAME_BYTES], label[FIGURE_NAME_BYTES]; /* of a bar */
    struct spread y; /* a whisker joins its ends, whichever is the greater */
};

/* Start with zeroes, and add either points or bars. A series is a colour, and a name in the legend. */
struct figure {
    char title[160];
    const char *x_label, *y_label; /* either may be NULL */
    bool log_x, log_y;
    bool has_bars;
    size_t series_count, mark_count;
    char series[FIGURE_SERIES_MAX][FIGURE_NAME_BYTES];
    struct figure_mark marks[FIGURE_MARKS_MAX];
};

void figure_describe(struct figure *figure, const char *x_label, const char *y_label, const char *title, ...)
    __attribute__((format(printf, 4, 5)));
/* A line joins its series' points in the order of their adding. */
void figure_add_point(struct figure *figure, const char *series, double x, struct spread y);
/* Add them from left to right. `group` is written under the bars that share it, and `label`, unless NULL,
 * under this one. */
void figure_add_bar(struct figure *figure, const char *series, const char *group, const char *label,
                    struct spread y);

/* `caveat` may be empty. */
void figure_write_svg(const struct figure *figure, const char *subtitle, const char *caveat, FILE *out);
