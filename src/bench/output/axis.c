#include "bench/output/axis.h"

#include <math.h>
#include <stdio.h>

enum {
    LINEAR_STEPS_MAX = 7,
    FINE_LOG_SPAN_MAX = 300 /* beyond this ratio, only powers of ten are ticks */
};

void axis_take_in(struct axis *axis, double value)
{
    if (!isfinite(value) || value <= 0)
        return;
    axis->least = axis->least > 0 ? fmin(axis->least, value) : value;
    axis->most = fmax(axis->most, value);
}

/* The series that goes 0.5, 1, 2, 5, 10, with 1 at index 0. */
static double round_number(int index)
{
    static const double leads[] = { 1, 2, 5 };
    int decade = (int)floor(index / 3.0);

    return leads[index - 3 * decade] * pow(10, decade);
}

/* Of the greatest round number that is at most `value`, among every `stride`th. */
static int index_below(double value, int stride)
{
    int index = 3 * (int)floor(log10(value));

    while (round_number(index + stride) <= value)
        index += stride;
    return index;
}

void axis_choose_ticks(struct axis *axis)
{
    double least = axis->most > 0 ? axis->least : 1, most = axis->most > 0 ? axis->most : 1;
    int stride = most / least > FINE_LOG_SPAN_MAX ? 3 : 1, first = index_below(least, stride);
    double step = round_number(index_below(most / LINEAR_STEPS_MAX, 1) + 1), tick = 0;

    for (int i = 0; i < AXIS_TICKS_MAX && (i < 2 || tick < most); i++) {
        tick = axis->is_log ? round_number(first + i * stride) : i * step;
        axis->ticks[axis->tick_count++] = tick;
    }
}

double axis_place(const struct axis *axis, double value)
{
    double low = axis->ticks[0], high = axis->ticks[axis->tick_count - 1];
    double shown = fmin(fmax(value, low), high);

    return axis->start +
           (axis->end - axis->start) * (axis->is_log ? log(shown / low) / log(high / low) : shown / high);
}

struct axis_label axis_label(double value)
{
    static const char *const suffixes[] = { "", "k", "M", "G" };
    struct axis_label label;
    size_t thousands = 0;

    for (; value >= 999.5 && thousands < 3; thousands++)
        value /= 1000;
    snprintf(label.text, sizeof label.text, "%.3g%s", value, suffixes[thousands]);
    return label;
}
