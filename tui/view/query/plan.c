/* plan.c (untrusted): EXPLAIN QUERY PLAN's rows as a tree. */
#include <string.h>

#include "tui/view/query/panes.h"

enum {
    PLAN_ID = 0,
    PLAN_PARENT = 1,
    PLAN_DETAIL = 3,
    DEPTH_MAX = 32
};

static struct scroll page;

static bool take(struct model *model, struct input input)
{
    (void)model;
    return scroll_take_key(&page, input.key);
}

static bool has_later_sibling(const struct rows *plan, size_t index)
{
    for (size_t later = index + 1; later < plan->count; later++)
        if (rows_integer(plan, later, PLAN_PARENT) == rows_integer(plan, index, PLAN_PARENT))
            return true;
    return false;
}

/* The row and its ancestors, which come before it. Returns their number. */
static size_t trace(const struct rows *plan, size_t index, size_t line[DEPTH_MAX])
{
    size_t depth = 1;

    line[0] = index;
    while (index-- > 0 && depth < DEPTH_MAX)
        if (rows_integer(plan, index, PLAN_ID) == rows_integer(plan, line[depth - 1], PLAN_PARENT))
            line[depth++] = index;
    return depth;
}

static enum ink ink_of(const char *detail)
{
    if (strncmp(detail, "SEARCH", strlen("SEARCH")) == 0)
        return INK_GOOD;
    return strncmp(detail, "SCAN", strlen("SCAN")) == 0 || strstr(detail, "TEMP B-TREE") ? INK_WARNING
                                                                                         : INK_PLAIN;
}

static void draw_step(const struct rows *plan, size_t index, struct rect *rect)
{
    const char *detail = rows_text(plan, index, PLAN_DETAIL);
    size_t line[DEPTH_MAX], depth = trace(plan, index, line);
    struct wrap wrap = { text_of(detail), clamp_int(rect->width - 3 * (int)depth, 8, rect->width), true,
                         false };
    struct text part;

    for (bool is_first = true; rect->height && wrap_next(&wrap, &part); is_first = false) {
        struct pen pen = pen_at(cut_top(rect, 1), 0);

        for (size_t level = depth; level-- > 0;) {
            bool goes_on = has_later_sibling(plan, line[level]);

            put(&pen, INK_BORDER, level || !is_first ? (goes_on ? "│  " : "   ") : goes_on ? "├─ " : "└─ ");
        }
        put_text(&pen, ink_of(detail), part);
    }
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
    const struct rows *plan = &model->query.plan;

    (void)has_focus;
    hotspot_add(rect, on_mouse, 0);
    scroll_fit_page(&page, plan->count, rect.height / 2); /* a step may take several lines */
    if (!plan->count)
        paint_paragraph(&rect, INK_FAINT, "No plan. Run a query, or press Ctrl-X in the editor.");
    for (size_t i = page.top; i < plan->count && rect.height; i++)
        draw_step(plan, i, &rect);
}

const struct pane plan_pane = { NULL, draw, NULL, take };
