/* axis.h (untrusted): a figure's scale: round ticks around its values, and where each value is drawn. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    AXIS_TICKS_MAX = 24
};

struct axis {
    double start, end; /* where the first tick and the last are drawn */
    bool is_log;
    double least, most; /* of the positive values taken in; 0 before the first */
    size_t tick_count;
    double ticks[AXIS_TICKS_MAX];
};

void axis_take_in(struct axis *axis, double value);
/* After the values. A linear axis starts at zero. */
void axis_choose_ticks(struct axis *axis);
/* A value below the first tick is drawn on it. */
double axis_place(const struct axis *axis, double value);

struct axis_label {
    char text[32];
};

/* Three significant digits: 0.002, 12.5, 400k, 1.5M. */
struct axis_label axis_label(double value);
