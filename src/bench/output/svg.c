/* svg.c (untrusted): a figure as SVG. From the top: title, subtitle, caveat, legend, plot, labels. */
#include <math.h>
#include <string.h>

#include "bench/output/axis.h"
#include "bench/output/figure.h"
#include "common/status.h"

/* In pixels. */
enum {
    WIDTH_MIN = 900,
    MARGIN = 24,
    PLOT_LEFT = 86,
    PLOT_HEIGHT = 360,
    FOOT_HEIGHT = 54, /* and the lines of labels */
    LINE_HEIGHT = 18,
    LETTER_WIDTH = 7, /* on average, at most */
    BAR_WIDTH_MIN = 4,
    BAR_WIDTH_MAX = 96,
    BAR_WIDTH_FOR_VALUE = 28
};

#define MIDDLE "text-anchor='middle'"

/* Okabe and Ito's palette for colour-blind readers, with three of Paul Tol's in place of its pale yellow. */
static const char *const colours[FIGURE_SERIES_MAX] = {
    "#808080", "#e69f00", "#0072b2", "#56b4e9", "#009e73",
    "#cc79a7", "#332288", "#d55e00", "#999933", "#882255"
};
/* Lines differ in these too. Each is a path from its point. */
static const char *const symbols[] = { "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                                       "m0-5l5 9h-10z", "m0-5l5 5l-5 5l-5-5z", "m0 5l5-9h-10z" };

struct canvas {
    const struct figure *figure;
    FILE *out;
    struct axis x, y;
    int label_lines;
};

static void draw_text(FILE *out, double x, double y, const char *style, const char *text, size_t length)
{
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, style);
    for (size_t i = 0; i < length; i++)
        fprintf(out, strchr("<>&", text[i]) ? "&#%d;" : "%c", (unsigned char)text[i] < ' ' ? ' ' : text[i]);
    fputs("</text>\n", out);
}

static void draw_label(FILE *out, double x, double y, const char *style, const char *text)
{
    if (text && *text)
        draw_text(out, x, y, style, text, strlen(text));
}

/* Breaks it at spaces, and returns the next line's place. With no `out` it only measures. */
static int draw_paragraph(FILE *out, int y, int width, const char *style, const char *text)
{
    size_t room = (size_t)(width - 2 * MARGIN) / LETTER_WIDTH;

    for (; *text; y += LINE_HEIGHT) {
        const char *space = strlen(text) > room ? memrchr(text, ' ', room) : NULL;
        size_t length = space ? (size_t)(space - text) : strlen(text);

        if (out)
            draw_text(out, MARGIN, y, style, text, length);
        text += length + (space != NULL);
    }
    return y;
}

static int draw_heading(FILE *out, int width, const char *subtitle, const char *caveat)
{
    int y = draw_paragraph(out, 2 * MARGIN + 4, width, "fill='#555555'", subtitle);

    return draw_paragraph(out, y, width, "fill='#a03c00'", caveat);
}

static void draw_rule(FILE *out, double x, double y, char direction, double end, const char *colour)
{
    fprintf(out, "<path d='M%.1f %.1f%c%.1f' stroke='%s'/>\n", x, y, direction, end, colour);
}

static void draw_symbol(const struct canvas *canvas, size_t series, double x, double y)
{
    fprintf(canvas->out, "<path d='M%.1f %.1f%s' fill='%s'/>\n", x, y,
            canvas->figure->has_bars ? "m-6-6h12v12h-12z" : symbols[series % COUNT_OF(symbols)],
            colours[series]);
}

static void draw_legend(const struct canvas *canvas, int y)
{
    double x = PLOT_LEFT + 6;

    for (size_t series = 0; series < canvas->figure->series_count; series++) {
        const char *name = canvas->figure->series[series];

        draw_symbol(canvas, series, x, y - 4);
        draw_label(canvas->out, x + 11, y, "", name);
        x += 32 + LETTER_WIDTH * (double)strlen(name);
    }
}

static void draw_axes(const struct canvas *canvas)
{
    const struct axis *x = &canvas->x, *y = &canvas->y;

    for (size_t i = 0; i < y->tick_count; i++) {
        double place = axis_place(y, y->ticks[i]);

        draw_rule(canvas->out, x->start, place, 'H', x->end, i ? "#e4e4e4" : "#222222");
        draw_label(canvas->out, x->start - 8, place + 4, "text-anchor='end'", axis_label(y->ticks[i]).text);
    }
    for (size_t i = 0; i < x->tick_count; i++) {
        double place = axis_place(x, x->ticks[i]);

        draw_rule(canvas->out, place, y->start, 'V', y->start + 5, "#222222");
        draw_label(canvas->out, place, y->start + LINE_HEIGHT + 2, MIDDLE, axis_label(x->ticks[i]).text);
    }
    draw_label(canvas->out, (x->start + x->end) / 2,
               y->start + canvas->label_lines * LINE_HEIGHT + FOOT_HEIGHT - MARGIN, MIDDLE,
               canvas->figure->x_label);
    draw_label(canvas->out, -(y->start + y->end) / 2, MARGIN + 4, MIDDLE " transform='rotate(-90)'",
               canvas->figure->y_label);
}

static void draw_whisker(const struct canvas *canvas, double x, struct spread y, double cap,
                         const char *colour)
{
    if (y.fastest != y.slowest)
        fprintf(canvas->out, "<path d='M%.1f %.1fh%.1fm%.1f 0V%.1fm%.1f 0h%.1f' stroke='%s' fill='none'/>\n",
                x - cap, axis_place(&canvas->y, y.fastest), 2 * cap, -cap, axis_place(&canvas->y, y.slowest),
                -cap, 2 * cap, colour);
}

static void draw_line(const struct canvas *canvas, size_t series)
{
    const struct figure_mark *marks = canvas->figure->marks, *end = marks + canvas->figure->mark_count;

    fprintf(canvas->out, "<polyline fill='none' stroke='%s' stroke-width='2' points='", colours[series]);
    for (const struct figure_mark *mark = marks; mark < end; mark++)
        if (mark->series == series)
            fprintf(canvas->out, " %.1f,%.1f", axis_place(&canvas->x, mark->x),
                    axis_place(&canvas->y, mark->y.median));
    fputs("'/>\n", canvas->out);
    for (const struct figure_mark *mark = marks; mark < end; mark++) {
        if (mark->series == series) {
            draw_whisker(canvas, axis_place(&canvas->x, mark->x), mark->y, 3, colours[series]);
            draw_symbol(canvas, series, axis_place(&canvas->x, mark->x),
                        axis_place(&canvas->y, mark->y.median));
        }
    }
}

static void draw_bar(const struct canvas *canvas, const struct figure_mark *mark, double middle, double slot)
{
    double top = axis_place(&canvas->y, mark->y.median), width = slot * 0.88;
    double highest = axis_place(&canvas->y, fmax(mark->y.fastest, mark->y.slowest));

    fprintf(canvas->out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n",
            middle - width / 2, top, width, canvas->y.start - top, colours[mark->series]);
    draw_whisker(canvas, middle, mark->y, fmin(4, width / 4), "#111111");
    if (slot >= BAR_WIDTH_FOR_VALUE)
        draw_label(canvas->out, middle, highest - 5, MIDDLE " font-size='11'",
                   axis_label(mark->y.median).text);

    double y = canvas->y.start + LINE_HEIGHT;
    size_t word = strcspn(mark->label, " ");

    if (word)
        draw_text(canvas->out, middle, y, MIDDLE, mark->label, word);
    if (mark->label[word])
        draw_label(canvas->out, middle, y + LINE_HEIGHT - 4, MIDDLE, mark->label + word + 1);
}

static bool ends_group(const struct figure *figure, size_t index)
{
    return index + 1 == figure->mark_count ||
           strcmp(figure->marks[index].group, figure->marks[index + 1].group) != 0;
}

/* A slot for each bar, and one between groups. */
static double count_slots(const struct figure *figure)
{
    size_t slots = figure->mark_count;

    for (size_t i = 0; i < figure->mark_count; i++)
        slots += ends_group(figure, i);
    return (double)slots;
}

static void draw_bars(const struct canvas *canvas)
{
    const struct figure *figure = canvas->figure;
    double slots = count_slots(figure), slot = fmin(BAR_WIDTH_MAX, (canvas->x.end - canvas->x.start) / slots);
    double middle = (canvas->x.start + canvas->x.end - slots * slot) / 2 + slot, first = middle;

    for (size_t i = 0; i < figure->mark_count; i++) {
        draw_bar(canvas, &figure->marks[i], middle, slot);
        if (ends_group(figure, i)) {
            draw_label(canvas->out, (first + middle) / 2, canvas->y.start + canvas->label_lines * LINE_HEIGHT,
                       MIDDLE, figure->marks[i].group);
            middle += slot;
            first = middle + slot;
        }
        middle += slot;
    }
}

/* A bar's label breaks at its first space, and its group's name comes below. */
static int count_label_lines(const struct figure *figure)
{
    int most = 1;

    for (const struct figure_mark *mark = figure->marks; mark < figure->marks + figure->mark_count; mark++) {
        int lines = (mark->label[0] != '\0') + (strchr(mark->label, ' ') != NULL) + (mark->group[0] != '\0');

        most = lines > most ? lines : most;
    }
    return most;
}

/* Wide enough for every bar and its label. */
static int choose_width(const struct figure *figure)
{
    double slot = BAR_WIDTH_MIN;

    for (size_t i = 0; i < figure->mark_count; i++)
        slot = fmax(slot, LETTER_WIDTH * (double)strcspn(figure->marks[i].label, " "));
    return (int)fmax(WIDTH_MIN, figure->has_bars ? PLOT_LEFT + slot * count_slots(figure) + MARGIN : 0);
}

static void fit_axes(struct canvas *canvas)
{
    const struct figure *figure = canvas->figure;

    for (size_t i = 0; i < figure->mark_count; i++) {
        const struct figure_mark *mark = &figure->marks[i];

        axis_take_in(&canvas->x, mark->x);
        axis_take_in(&canvas->y, mark->y.fastest);
        axis_take_in(&canvas->y, mark->y.slowest);
        axis_take_in(&canvas->y, mark->y.median * (figure->has_bars ? 0.9 : 1)); /* so that each bar shows */
    }
    if (!figure->has_bars)
        axis_choose_ticks(&canvas->x);
    axis_choose_ticks(&canvas->y);
}

void figure_write_svg(const struct figure *figure, const char *subtitle, const char *caveat, FILE *out)
{
    int width = choose_width(figure), legend = draw_heading(NULL, width, subtitle, caveat) + 10;
    int top = legend + MARGIN,
        height = top + PLOT_HEIGHT + count_label_lines(figure) * LINE_HEIGHT + FOOT_HEIGHT;
    struct canvas canvas = { .figure = figure,
                             .out = out,
                             .label_lines = count_label_lines(figure),
                             .x = { .start = PLOT_LEFT, .end = width - MARGIN, .is_log = figure->log_x },
                             .y = { .start = top + PLOT_HEIGHT, .end = top, .is_log = figure->log_y } };

    fit_axes(&canvas);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='#222222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
    draw_label(out, MARGIN, MARGIN + 6, "font-size='16' font-weight='bold'", figure->title);
    draw_heading(out, width, subtitle, caveat);
    draw_legend(&canvas, legend);
    draw_axes(&canvas);
    if (figure->has_bars)
        draw_bars(&canvas);
    for (size_t series = 0; series < figure->series_count && !figure->has_bars; series++)
        draw_line(&canvas, series);
    fputs("</svg>\n", out);
}
