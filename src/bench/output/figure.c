#include "bench/output/figure.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

void figure_describe(struct figure *figure, const char *x_label, const char *y_label, const char *title, ...)
{
    va_list arguments;

    figure->x_label = x_label;
    figure->y_label = y_label;
    va_start(arguments, title);
    vsnprintf(figure->title, sizeof figure->title, title, arguments);
    va_end(arguments);
}

static struct figure_mark *add_mark(struct figure *figure, const char *name, struct spread y)
{
    size_t series = 0;

    while (series < figure->series_count && strncmp(figure->series[series], name, FIGURE_NAME_BYTES - 1) != 0)
        series++;
    assert(series < FIGURE_SERIES_MAX && figure->mark_count < FIGURE_MARKS_MAX);
    if (series == figure->series_count)
        snprintf(figure->series[figure->series_count++], FIGURE_NAME_BYTES, "%s", name);
    figure->marks[figure->mark_count] = (struct figure_mark){ .series = series, .y = y };
    return &figure->marks[figure->mark_count++];
}

void figure_add_point(struct figure *figure, const char *series, double x, struct spread y)
{
    add_mark(figure, series, y)->x = x;
}

void figure_add_bar(struct figure *figure, const char *series, const char *group, const char *label,
                    struct spread y)
{
    struct figure_mark *mark = add_mark(figure, series, y);

    figure->has_bars = true;
    snprintf(mark->group, sizeof mark->group, "%s", group);
    snprintf(mark->label, sizeof mark->label, "%s", label ? label : "");
}
