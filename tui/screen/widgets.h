/* widgets.h (untrusted): boxes, bars and graphs. */
#pragma once

#include "tui/screen/paint.h"

/* Returns the inside, a column clear of each side. */
struct rect paint_box(struct rect rect, const char *title, bool has_focus);
/* In the top or bottom edge of that box, at the right. */
void paint_box_remark(struct rect rect, bool at_top, enum ink ink, const char *text);

/* A length in columns, to a half. */
void put_bar(struct pen *pen, enum ink ink, double length);

struct share {
    double amount;
    enum ink ink;
    const char *glyph;
};

/* Over the rest of the line. A share that is not nothing shows. */
void put_gauge(struct pen *pen, const struct share *shares, size_t count, double whole);

/* A column for each of the last values, the newest at the right. NAN leaves a gap. */
void paint_columns(struct rect rect, enum ink ink, const double *values, size_t count, double top);

/* Both from 0 to 1. */
struct point {
    double x, y;
};

/* Joins them in order. One whose y is NAN breaks the line. */
void paint_curve(struct rect rect, enum ink ink, const struct point *points, size_t count);
