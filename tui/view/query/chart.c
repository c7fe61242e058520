/* chart.c (untrusted): one column of the result, as bars or as a line, labelled by the first. */
#include <math.h>
#include <stdlib.h>

#include "tui/feed/runner.h"
#include "tui/view/query/panes.h"

enum {
    ROWS_MAX = 10000,
    LABEL_WIDTH_MAX = 24,
    FIGURE_WIDTH = 8
};

struct series {
    const struct rows *rows;
    size_t column, count;
    double least, most;
};

static uint64_t result;
static bool is_line;
static size_t chosen = SIZE_MAX; /* with none, the grid's column or the first after it that has numbers */
static struct scroll page;

void chart_switch_kind(void)
{
    is_line = !is_line;
}

static double number_at(const struct rows *rows, size_t row, size_t column)
{
    struct value value = rows_at(rows, row, column);

    return value_number(&value);
}

/* Its least is NAN if the column has no number. */
static struct series series_of(const struct rows *rows, size_t column)
{
    struct series series = { rows, column, rows->count < ROWS_MAX ? rows->count : ROWS_MAX, NAN, NAN };

    for (size_t row = 0; row < series.count; row++) {
        series.least = fmin(series.least, number_at(rows, row, column));
        series.most = fmax(series.most, number_at(rows, row, column));
    }
    return series;
}

static struct series find_series(const struct rows *rows, size_t start, size_t step)
{
    struct series series = { .least = NAN };

    for (size_t i = 0; i < rows->columns && isnan(series.least); i++)
        series = series_of(rows, (start + i * step) % rows->columns);
    return series;
}

static struct series shown_series(const struct rows *rows)
{
    return find_series(rows, chosen != SIZE_MAX ? chosen : grid_column() ? grid_column() : 1, 1);
}

static void choose_column(struct model *model, int key)
{
    const struct rows *rows = &model->query.rows;
    size_t step = key == PRESS_LEFT || key == 'h' ? rows->columns - 1 : 1;

    chosen = find_series(rows, shown_series(rows).column + step, step).column;
}

static const struct binding keys[] = {
    { { PRESS_RIGHT, 'l' }, "→", "column", "Chart the next column of numbers; also l", choose_column },
    { { PRESS_LEFT, 'h' }, "←", NULL, "The one before; also h", choose_column },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static bool take(struct model *model, struct input input)
{
    (void)model;
    return scroll_take_key(&page, input.key);
}

static void update(struct model *model, bool is_shown)
{
    if (result != model->query.results)
        page.cursor = 0;
    if (result != model->query.results || !is_shown)
        chosen = SIZE_MAX;
    result = model->query.results;
    if (is_shown && !model->query.busy_since)
        runner_want_rows(model, ROWS_MAX);
}

static struct text label_of(const struct series *series, size_t row, struct words *words)
{
    struct value value = series->column ? rows_at(series->rows, row, 0) : integer_value((int64_t)row + 1);

    return spell_value(&value, words);
}

/* Halved, so that no difference of two doubles overflows. */
static double share_of(double value, double least, double most)
{
    return most > least ? (value / 2 - least / 2) / (most / 2 - least / 2) : 0.5;
}

static void put_signed_bar(struct pen *pen, double value, const struct series *series)
{
    double least = fmin(0, series->least), most = fmax(0, series->most);
    int room = pen_room(pen), zero = (int)lround(room * share_of(0, least, most));
    double length = room * fabs(share_of(value, least, most) - share_of(0, least, most));

    if (value < 0) {
        int columns = clamp_int((int)lround(length), 1, zero ? zero : 1);

        put_repeated(pen, INK_PLAIN, " ", zero - columns);
        put_repeated(pen, INK_WARNING, "■", columns);
    } else if (value > 0) {
        put_repeated(pen, INK_PLAIN, " ", zero);
        put_bar(pen, INK_ACCENT, length);
    }
}

static void draw_bars(const struct series *series, struct rect rect)
{
    struct words words;
    int label_width = 1;

    scroll_fit_page(&page, series->count, rect.height);
    for (size_t row = page.top; row < series->count && row < page.top + page.height; row++)
        label_width = clamp_int(painted_width(label_of(series, row, &words), LABEL_WIDTH_MAX), label_width,
                                LABEL_WIDTH_MAX);
    for (size_t row = page.top; row < series->count && row < page.top + page.height; row++) {
        struct pen pen = pen_at(rect, (int)(row - page.top));
        double value = number_at(series->rows, row, series->column);

        put_cell(&pen, INK_PLAIN, label_of(series, row, &words), label_width);
        put_cell(&pen, INK_NUMBER, text_of(isnan(value) ? "" : spell_roughly(value).text), -FIGURE_WIDTH - 1);
        put(&pen, INK_BORDER, " │");
        put_signed_bar(&pen, value, series);
    }
}

/* Whether the first column can be the horizontal axis, as against the rows' order. */
static bool has_rising_numbers(const struct series *series)
{
    for (size_t row = 1; row < series->count; row++)
        if (!(number_at(series->rows, row, 0) >= number_at(series->rows, row - 1, 0)))
            return false;
    return series->column && series->count > 1;
}

static void draw_axes(const struct series *series, struct rect *rect)
{
    struct rect below = cut_bottom(rect, 1), beside = cut_left(rect, FIGURE_WIDTH + 2);
    struct words words;

    for (int row = 0, last = beside.height - 1; row <= last; row++) {
        struct pen pen = pen_at(beside, row);
        bool is_marked = row == 0 || row == last || row * 2 == last;
        double figure = row == 0      ? series->most
                        : row == last ? series->least
                                      : series->least / 2 + series->most / 2;

        put_cell(&pen, INK_NUMBER, text_of(is_marked ? spell_roughly(figure).text : ""), -FIGURE_WIDTH);
        put(&pen, INK_BORDER, is_marked ? " ┤" : " │");
    }
    cut_left(&below, beside.width);

    struct pen pen = pen_at(below, 0);

    put_cell(&pen, INK_FAINT, label_of(series, 0, &words), below.width / 2);
    put_cell(&pen, INK_FAINT, label_of(series, series->count - 1, &words), -pen_room(&pen));
}

static void draw_line(const struct series *series, struct rect rect)
{
    struct point *points = calloc(series->count, sizeof *points);
    bool by_value = has_rising_numbers(series);
    struct series across =
        by_value ? series_of(series->rows, 0) : (struct series){ .most = (double)series->count - 1 };

    draw_axes(series, &rect);
    for (size_t row = 0; points && row < series->count; row++) {
        double value = number_at(series->rows, row, series->column);

        points[row] = (struct point){
            share_of(by_value ? number_at(series->rows, row, 0) : (double)row, across.least, across.most),
            isnan(value) ? NAN : share_of(value, series->least, series->most),
        };
    }
    paint_curve(rect, INK_ACCENT, points, points ? series->count : 0);
    free(points);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    (void)model, (void)argument;
    query_focus(FOCUS_RESULT);
    if (input.kind == INPUT_WHEEL)
        scroll_take_mouse(&page, input);
}

static void draw(const struct model *model, struct rect rect, bool has_focus)
{
    const struct query *query = &model->query;
    struct series series = shown_series(&query->rows);

    (void)has_focus;
    if (!series.count || isnan(series.least)) {
        paint_paragraph(&rect, INK_FAINT,
                        "A chart needs a column of numbers. The first column gives the labels.");
        return;
    }

    struct pen pen = pen_at(cut_top(&rect, 1), 0);

    put_text(&pen, INK_TITLE, rows_name(&query->rows, series.column));
    put(&pen, INK_FAINT, " by ");
    put_text(&pen, INK_FAINT, series.column ? rows_name(&query->rows, 0) : text_of("row"));
    if (series.count < query->rows.count || query->rest != ROWS_WHOLE)
        put_format(&pen, INK_WARNING, " (the first %s)", spell_amount(series.count, "row").text);
    hotspot_add(rect, on_mouse, 0);
    (is_line ? draw_line : draw_bars)(&series, rect);
}

const struct pane chart_pane = { update, draw, keys, take };
