/* query.c (untrusted): the query view: its layout, its focus, and the box around the result. */
#include <string.h>

#include "bench/timing.h"
#include "tui/view/query/panes.h"

enum {
    TABS_WIDTH = 36 /* with the corners and spaces */
};

static const struct {
    const char *title;
    const struct pane *pane;
} tabs[TAB_COUNT] = {
    [TAB_ROWS] = { "Rows", &grid_pane },
    [TAB_CHART] = { "Chart", &chart_pane },
    [TAB_PLAN] = { "Plan", &plan_pane },
    [TAB_STATEMENTS] = { "Statements", &statements_pane },
};

static enum focus focus;
static enum result_tab tab;
static bool hides_schema;

void query_focus(enum focus wanted)
{
    focus = wanted;
}

void query_show(enum result_tab wanted)
{
    tab = wanted;
}

static const struct pane *focused_pane(void)
{
    return focus == FOCUS_EDITOR ? &editor_pane : focus == FOCUS_SCHEMA ? &schema_pane : tabs[tab].pane;
}

static void move_focus(struct model *model, int key)
{
    (void)model;
    do
        focus = (focus + (key == PRESS_BACK_TAB ? FOCUS_COUNT - 1 : 1)) % FOCUS_COUNT;
    while (focus == FOCUS_SCHEMA && hides_schema);
}

static void edit(struct model *model, int key)
{
    (void)model, (void)key;
    focus = FOCUS_EDITOR;
}

static void choose_tab(struct model *model, int key)
{
    static const char letters[] = "rcps";

    (void)model;
    if (key == 'c' && tab == TAB_CHART)
        chart_switch_kind();
    tab = (enum result_tab)(strchr(letters, key) - letters);
    focus = FOCUS_RESULT;
}

static void toggle_schema(struct model *model, int key)
{
    (void)model, (void)key;
    hides_schema = !hides_schema;
    focus = focus == FOCUS_SCHEMA ? FOCUS_RESULT : focus;
}

static const struct binding outside_editor[] = {
    { { 'i', 'e' }, "i", "edit", "Go to the editor", edit },
    { { 'r' }, "r", "rows", "Show the rows", choose_tab },
    { { 'c' }, "c", "chart", "Show a chart; again for bars or a line", choose_tab },
    { { 'p' }, "p", "plan", "Show the last statement's plan", choose_tab },
    { { 's' }, "s", "statements", "Show what each statement took", choose_tab },
    { { '\t', PRESS_BACK_TAB },
      "Tab",
      "pane",
      "Go to the next pane; with Shift, the one before",
      move_focus },
    { { 't' }, "t", NULL, "Hide or show the schema tree", toggle_schema },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX])
{
    tables[0] = focused_pane()->keys;
    tables[1] = focus == FOCUS_EDITOR ? NULL : outside_editor;
}

static bool take(struct model *model, struct input input)
{
    if (input.kind == INPUT_PASTE)
        focus = FOCUS_EDITOR;
    if (focus == FOCUS_EDITOR && input.key == PRESS_BACK_TAB) {
        move_focus(model, input.key);
        return true;
    }
    return focused_pane()->take(model, input);
}

static void update(struct model *model, bool is_shown)
{
    editor_pane.update(model, is_shown);
    for (enum result_tab each = 0; each < TAB_COUNT; each++)
        if (tabs[each].pane->update)
            tabs[each].pane->update(model, is_shown && each == tab);
}

static void on_mouse_box(struct model *model, struct input input, int clicked)
{
    (void)model;
    if (input.kind == INPUT_CLICK)
        focus = (enum focus)clicked;
}

static void on_mouse_tab(struct model *model, struct input input, int clicked)
{
    if (input.kind == INPUT_CLICK)
        choose_tab(model, "rcps"[clicked]);
}

static struct rect draw_box(struct rect box, const char *title, enum focus own)
{
    hotspot_add(box, on_mouse_box, (int)own);
    return paint_box(box, title, focus == own);
}

static void draw_tabs(struct rect box)
{
    struct pen pen = pen_at(inset(box, 0, 1), 0);

    for (enum result_tab each = 0; each < TAB_COUNT; each++) {
        int start = pen.x;

        put_format(&pen,
                   each != tab             ? INK_FAINT
                   : focus == FOCUS_RESULT ? INK_CHOSEN
                                           : INK_MARKED,
                   " %s ", tabs[each].title);
        hotspot_add((struct rect){ pen.y, start, 1, pen.x - start }, on_mouse_tab, (int)each);
    }
}

static void draw_status(const struct query *query, struct rect box)
{
    double seconds = seconds_now() - query->busy_since;
    char text[256] = "";

    if (query->busy_since)
        snprintf(text, sizeof text, "%c %s %.1f s · Ctrl-C cancels", "|/-\\"[(int)(seconds * 10) % 4],
                 query -> is_cancelled ? "cancelling" : "running", seconds);
    else if (cost_at(query, 0) && !query->failure.status)
        spell_cost(cost_at(query, 0), text, sizeof text);
    paint_box_remark(box, false, query->busy_since ? INK_WARNING : INK_FAINT, text);
}

static void draw_position(const struct query *query, struct rect box)
{
    char text[128];

    snprintf(text, sizeof text, "%s of %s%s", spell_count(grid_row() + 1).text,
             spell_count(query->rows.count).text,
             query->rest == ROWS_WHOLE  ? ""
             : query->rest == ROWS_MORE ? "+"
                                        : ", cut");
    if (tab == TAB_ROWS && query->rows.count)
        paint_box_remark(box, true, query->rest == ROWS_CUT ? INK_WARNING : INK_FAINT,
                         (int)strlen(text) + TABS_WIDTH > box.width ? strstr(text, "of") : text);
}

static void draw_result(const struct model *model, struct rect box)
{
    const struct query *query = &model->query;
    struct rect inside = draw_box(box, "", FOCUS_RESULT);

    if (query->failure.status && tab <= TAB_CHART) {
        char text[SS_MESSAGE_MAX + 16];

        snprintf(text, sizeof text, "Error: %s", query->failure.message);
        paint_paragraph(&inside, INK_BAD, text);
    }
    tabs[tab].pane->draw(model, inside, focus == FOCUS_RESULT);
    draw_position(query, box);
    draw_tabs(box);
    draw_status(query, box);
}

static void draw(const struct model *model, struct rect rect)
{
    struct rect whole = rect;

    if (!hides_schema)
        schema_pane.draw(model,
                         draw_box(cut_left(&rect, clamp_int(rect.width / 4, 20, 36)), "Schema", FOCUS_SCHEMA),
                         focus == FOCUS_SCHEMA);

    struct rect box = cut_top(&rect, 2 + clamp_int(editor_pane_height(rect.width - 4), 3, rect.height / 3));

    editor_pane.draw(model, draw_box(box, "SQL", FOCUS_EDITOR), focus == FOCUS_EDITOR);
    if (model->query.in_transaction)
        paint_box_remark(box, true, INK_WARNING, "in a transaction");
    paint_box_remark(box, false, INK_FAINT, editor_pane_has_draft() ? "not run · ^G clears" : "");
    draw_result(model, rect);
    if (focus == FOCUS_EDITOR)
        editor_pane_draw_completions(whole);
}

const struct view query_view = { "Query", update, draw, list_keys, take };
