/* grid.c (untrusted): the result's rows. It asks for more as the cursor nears their end. */
#include "tui/feed/runner.h"
#include "tui/view/dialog.h"
#include "tui/view/query/cell.h"
#include "tui/view/query/panes.h"
#include "tui/view/table.h"

enum {
    COLUMNS_MAX = 2000,
    WIDTH_MAX = 40,
    GAP = 2,
    ROWS_MEASURED = 100
};

static uint64_t result;
static struct scroll list;
static size_t column, first_column, column_count;
static bool follows_end;
static uint8_t widths[COLUMNS_MAX]; /* they only grow, so that scrolling does not shake the columns */

size_t grid_column(void)
{
    return column;
}

size_t grid_row(void)
{
    return list.cursor;
}

static void move_across(struct model *model, int key)
{
    (void)model;
    if (key == '0' || key == '$')
        column = key == '$' && column_count ? column_count - 1 : 0;
    else if (key == PRESS_LEFT || key == 'h')
        column -= column > 0;
    else
        column += column + 1 < column_count;
}

static void open_cell(struct model *model, int key)
{
    const struct rows *rows = &model->query.rows;
    struct value value = rows_at(rows, list.cursor, column);

    (void)key;
    if (rows->count)
        show_cell(rows_name(rows, column), &value);
}

static void export_to(struct model *model, const char *path)
{
    runner_submit(model, JOB_EXPORT, text_of(path));
}

static void export(struct model *model, int key)
{
    (void)key;
    if (!model->query.rows.count)
        model_say(model, SS_INVALID, "There are no rows to export.");
    else
        dialog_ask("Export", "Write all rows to a new .csv or .json file. It will not be encrypted.",
                   "result.csv", export_to);
}

static const struct binding keys[] = {
    { { PRESS_ENTER }, "Enter", "cell", "Show the whole value", open_cell },
    { { 'x' }, "x", "export", "Write the rows to a CSV or JSON file", export },
    { { PRESS_LEFT, 'h' }, "← h", NULL, "The column before", move_across },
    { { PRESS_RIGHT, 'l' }, "→ l", NULL, "The next column", move_across },
    { { '0', '$' }, "0 $", NULL, "The first and the last", move_across },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static bool take(struct model *model, struct input input)
{
    if (!scroll_take_key(&list, input.key))
        return false;
    if ((follows_end = input.key == 'G' || input.key == PRESS_END))
        runner_want_rows(model, SIZE_MAX);
    return true;
}

static void update(struct model *model, bool is_shown)
{
    const struct query *query = &model->query;

    if (result != query->results) {
        result = query->results;
        list = (struct scroll){ 0 };
        column = first_column = 0;
        follows_end = false;
        for (size_t i = 0; i < COLUMNS_MAX; i++)
            widths[i] = 0;
    }
    column_count = query->rows.columns < COLUMNS_MAX ? query->rows.columns : COLUMNS_MAX;
    if (follows_end && query->rows.count)
        list.cursor = query->rows.count - 1;
    if (is_shown && !query->busy_since && list.cursor + list.height + ROWS_AHEAD / 2 > query->rows.count)
        runner_want_rows(model, list.cursor + list.height + ROWS_AHEAD);
}

static int measure(const struct rows *rows, size_t index, int most)
{
    int width =
        clamp_int(painted_width(rows_name(rows, index), most), widths[index] ? widths[index] : 1, UINT8_MAX);

    for (size_t row = list.top;
         row < rows->count && row < list.top + list.height + ROWS_MEASURED && width < most; row++) {
        struct value value = rows_at(rows, row, index);
        struct words words;

        width = clamp_int(painted_width(spell_value(&value, &words), most), width, UINT8_MAX);
    }
    return widths[index] = (uint8_t)clamp_int(width, 1, most);
}

/* The last column may have all the room that there is. */
static int width_of(const struct rows *rows, size_t index, int room)
{
    return measure(rows, index,
                   clamp_int(index + 1 == column_count ? room : WIDTH_MAX, 1, clamp_int(room, 1, UINT8_MAX)));
}

static void bring_column_into_view(const struct rows *rows, int room)
{
    size_t first = column;

    for (int used = width_of(rows, column, room); first > first_column; first--)
        if ((used += GAP + width_of(rows, first - 1, room)) > room)
            break;
    first_column = first;
}

static void on_mouse(struct model *model, struct input input, int clicked)
{
    bool was_here = column == (size_t)clicked;

    follows_end = false;
    query_focus(FOCUS_RESULT);
    if (input.kind == INPUT_CLICK)
        column = (size_t)clicked;
    if (scroll_take_mouse(&list, input) && was_here)
        open_cell(model, PRESS_ENTER);
}

static bool is_number(const struct value *value)
{
    return value->type == VALUE_INTEGER || value->type == VALUE_REAL;
}

static bool holds_numbers(const struct rows *rows, size_t index)
{
    struct value value = { .type = VALUE_NULL };

    for (size_t row = 0; row < rows->count && row < ROWS_MEASURED && value.type == VALUE_NULL; row++)
        value = rows_at(rows, row, index);
    return is_number(&value);
}

static void draw_column(const struct rows *rows, size_t index, struct rect rect, bool has_focus)
{
    struct pen pen = pen_at(cut_top(&rect, 1), 0);
    int aligned = holds_numbers(rows, index) ? -rect.width : rect.width;

    put_cell(&pen, INK_TITLE, rows_name(rows, index), aligned);
    hotspot_add((struct rect){ rect.y, rect.x, rect.height, rect.width + GAP }, on_mouse, (int)index);
    for (size_t row = list.top; row < scroll_end(&list); row++) {
        struct value value = rows_at(rows, row, index);
        struct words words;

        pen = pen_at(rect, (int)(row - list.top));
        pen.forced = has_focus && row == list.cursor && index == column ? INK_CHOSEN : INK_PLAIN;
        put_cell(&pen,
                 is_number(&value)          ? INK_NUMBER
                 : value.type == VALUE_TEXT ? INK_PLAIN
                                            : INK_FAINT,
                 spell_value(&value, &words), aligned);
    }
}

static void draw_row_numbers(struct rect rect, bool has_focus)
{
    for (size_t row = list.top; row < scroll_end(&list); row++) {
        struct pen pen = pen_at(rect, 1 + (int)(row - list.top));

        put_format(&pen, has_focus && row == list.cursor ? INK_TITLE : INK_BORDER, "%*zu", rect.width - 1,
                   row + 1);
    }
}

/* On the box's sides. */
static void draw_more_marks(struct rect rect, bool has_left, bool has_right)
{
    struct pen left = { rect.y, rect.x - 2, rect.x, INK_PLAIN };
    struct pen right = { rect.y, rect.x + rect.width + 1, rect.x + rect.width + 2, INK_PLAIN };

    put(&left, INK_TITLE, has_left ? "◂" : "");
    put(&right, INK_TITLE, has_right ? "▸" : "");
}

static void draw_without_rows(const struct query *query, struct rect rect)
{
    if (query->failure.status || query->job == JOB_RUN)
        return;
    if (query->rows.columns) {
        struct pen pen = pen_at(cut_top(&rect, 1), 0);

        for (size_t i = 0; i < query->rows.columns; i++)
            put_format(&pen, INK_TITLE, "%s  ", rows_name(&query->rows, i).bytes);
        paint_paragraph(&rect, INK_FAINT, "No rows.");
    } else {
        paint_paragraph(&rect, query->cost_count ? INK_GOOD : INK_FAINT,
                        query->cost_count ? "Done." : "Rows appear here.");
    }
}

static void draw(const struct model *model, struct rect rect, bool has_focus)
{
    const struct rows *rows = &model->query.rows;
    struct rect rest = rect;
    bool is_cut = false;

    scroll_fit(&list, rows->count, rect.height - 1);
    if (!rows->count || rect.height < 2) {
        draw_without_rows(&model->query, rect);
        return;
    }
    draw_row_numbers(cut_left(&rest, snprintf(NULL, 0, "%zu", scroll_end(&list)) + 1), has_focus);

    int room = rest.width;
    size_t index = 0;

    bring_column_into_view(rows, room);
    for (index = first_column; index < column_count && rest.width > 0; index++) {
        int width = width_of(rows, index, room);

        is_cut = width > rest.width;
        draw_column(rows, index, cut_left(&rest, width), has_focus);
        cut_left(&rest, GAP);
    }
    draw_more_marks(rect, first_column > 0, is_cut || index < column_count);
}

const struct pane grid_pane = { update, draw, keys, take };
