#include "tui/screen/widgets.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    EIGHTHS = 8,
    /* Of a braille character. */
    DOTS_ACROSS = 2,
    DOTS_DOWN = 4
};

static void paint_edge(struct rect rect, int row, enum ink ink, const char *left, const char *right)
{
    struct pen pen = pen_at(rect, row);

    put(&pen, ink, left);
    put_repeated(&pen, ink, "─", rect.width - 2);
    put(&pen, ink, right);
}

struct rect paint_box(struct rect rect, const char *title, bool has_focus)
{
    enum ink ink = has_focus ? INK_ACCENT : INK_BORDER;
    struct pen heading = pen_at(inset(rect, 0, 1), 0);

    paint_edge(rect, 0, ink, "╭", "╮");
    paint_edge(rect, rect.height - 1, ink, "╰", "╯");
    for (int row = 1; row < rect.height - 1; row++) {
        struct pen pen = pen_at(rect, row);

        put(&pen, ink, "│");
        pen.x = pen.end - 1;
        put(&pen, ink, "│");
    }
    if (*title)
        put_format(&heading, has_focus ? INK_TITLE : INK_STRONG, " %s ", title);
    return inset(rect, 1, 2);
}

void paint_box_remark(struct rect rect, bool at_top, enum ink ink, const char *text)
{
    struct pen pen = pen_at(inset(rect, 0, 1), at_top ? 0 : rect.height - 1);
    int width = clamp_int(painted_width(text_of(text), rect.width), 0, pen_room(&pen) - 2);

    if (width <= 0)
        return;
    pen.x = pen.end - width - 2;
    put(&pen, ink, " ");
    put_cell(&pen, ink, text_of(text), width);
    put(&pen, ink, " ");
}

static int to_eighths(double length, int most_columns)
{
    return length > 0 ? (int)fmax(1, round(fmin(length, most_columns) * EIGHTHS)) : 0;
}

void put_bar(struct pen *pen, enum ink ink, double length)
{
    int halves = length > 0 ? (int)fmax(1, round(2 * fmin(length, pen_room(pen)))) : 0;

    put_repeated(pen, ink, "■", halves / 2);
    put(pen, ink, halves % 2 ? "▪" : "");
}

void put_gauge(struct pen *pen, const struct share *shares, size_t count, double whole)
{
    int width = pen_room(pen);

    for (const struct share *share = shares; share < shares + count && whole > 0; share++)
        if (share->amount > 0)
            put_repeated(pen, share->ink, share->glyph,
                         (int)fmax(1, round(width * fmin(1, share->amount / whole))));
    put_repeated(pen, INK_BORDER, "·", width);
}

void paint_columns(struct rect rect, enum ink ink, const double *values, size_t count, double top)
{
    static const char *const parts[EIGHTHS + 1] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

    for (int age = 0; age < rect.width && (size_t)age < count; age++) {
        double value = values[count - 1 - (size_t)age];
        int eighths = to_eighths(rect.height * value / top, rect.height);

        for (int level = 0; level < rect.height && !isnan(value); level++) {
            struct pen pen = pen_at(rect, rect.height - 1 - level);

            pen.x = pen.end - 1 - age;
            if (!eighths && !level)
                put(&pen, INK_BORDER, "▁");
            else
                put(&pen, ink, parts[clamp_int(eighths - level * EIGHTHS, 0, EIGHTHS)]);
        }
    }
}

static void set_dot(uint8_t *cells, struct rect rect, struct point point)
{
    static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = { { 1, 8 }, { 2, 16 }, { 4, 32 }, { 64, 128 } };
    long x = lround(fmin(1, fmax(0, point.x)) * (rect.width * DOTS_ACROSS - 1));
    long y = lround(fmin(1, fmax(0, 1 - point.y)) * (rect.height * DOTS_DOWN - 1));

    cells[y / DOTS_DOWN * rect.width + x / DOTS_ACROSS] |= bits[y % DOTS_DOWN][x % DOTS_ACROSS];
}

static void join_dots(uint8_t *cells, struct rect rect, struct point from, struct point to)
{
    double across = to.x - from.x, up = to.y - from.y;
    int steps = 1 + (int)fmax(fmin(1, fabs(across)) * rect.width * DOTS_ACROSS,
                              fmin(1, fabs(up)) * rect.height * DOTS_DOWN);

    for (int step = 0; step <= steps; step++)
        set_dot(cells, rect, (struct point){ from.x + across * step / steps, from.y + up * step / steps });
}

void paint_curve(struct rect rect, enum ink ink, const struct point *points, size_t count)
{
    uint8_t *cells =
        rect.height > 0 && rect.width > 0 ? calloc((size_t)rect.height, (size_t)rect.width) : NULL;

    for (size_t i = 0; cells && i < count; i++)
        if (!isnan(points[i].y))
            join_dots(cells, rect, points[i - (i && !isnan(points[i - 1].y))], points[i]);
    for (int row = 0; cells && row < rect.height; row++) {
        struct pen pen = pen_at(rect, row);

        for (const uint8_t *dots = cells + (size_t)row * (size_t)rect.width; pen_room(&pen); dots++) {
            const char braille[] = { '\xe2', (char)(0xa0 | *dots >> 6), (char)(0x80 | (*dots & 0x3f)), 0 };

            put(&pen, ink, !*dots ? " " : paints_ascii() ? "*" : braille);
        }
    }
    free(cells);
}
