/* schema.c (untrusted): the tree of tables and views, with their columns and indexes. */
#include <string.h>

#include "shell/definition.h"
#include "tui/view/query/panes.h"
#include "tui/view/table.h"

static struct scroll list;

static bool is_open(const struct rows *tree, size_t index)
{
    return rows_integer(tree, index, SCHEMA_DEPTH) > 0 || rows_integer(tree, index + 1, SCHEMA_DEPTH) > 0;
}

static void reload(struct model *model, int key)
{
    (void)key;
    model->query.wants_schema = true;
    model_wish(model);
}

static void fold(struct model *model, int key)
{
    struct query *query = &model->query;
    const char *table = rows_text(&query->schema, list.cursor, SCHEMA_TABLE);
    bool opens = key == ' ' ? !is_open(&query->schema, list.cursor) : key == 'l' || key == PRESS_RIGHT;
    struct text_list expanded = { 0 };

    for (size_t i = 0; i < query->expanded.count && !text_list_failed(&query->expanded); i++)
        if (strcmp(text_list_at(&query->expanded, i).bytes, table) != 0)
            text_list_add(&expanded, text_list_at(&query->expanded, i));
    if (opens)
        text_list_add(&expanded, text_of(table));
    while (!opens && rows_integer(&query->schema, list.cursor, SCHEMA_DEPTH))
        list.cursor--;
    text_list_free(&query->expanded);
    query->expanded = expanded;
    reload(model, key);
}

static void use(struct model *model, int key)
{
    const struct rows *tree = &model->query.schema;
    bool is_table = !rows_integer(tree, list.cursor, SCHEMA_DEPTH);
    sqlite3_str *sql = sqlite3_str_new(NULL);

    (void)key;
    if (is_table)
        sqlite3_str_appendf(sql, "SELECT * FROM %s;", rows_text(tree, list.cursor, SCHEMA_TABLE));
    else
        append_name(sql, rows_text(tree, list.cursor, SCHEMA_NAME));

    char *text = sqlite3_str_finish(sql);

    if (text && tree->count) {
        if (is_table)
            editor_pane_run(model, text);
        else
            editor_pane_insert(text);
        query_focus(is_table ? FOCUS_RESULT : FOCUS_EDITOR);
    }
    sqlite3_free(text);
}

static const struct binding keys[] = {
    { { PRESS_ENTER }, "Enter", "rows", "Show a table's rows, or type a column's name", use },
    { { ' ' }, "Space", "fold", "Open or close a table", fold },
    { { PRESS_RIGHT, 'l' }, "→ l", NULL, "Open it", fold },
    { { PRESS_LEFT, 'h' }, "← h", NULL, "Close it", fold },
    { { 'R' }, "R", "reload", "Read the schema again, after others have changed it", reload },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static bool take(struct model *model, struct input input)
{
    (void)model;
    return scroll_take_key(&list, input.key);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    bool is_again = scroll_take_mouse(&list, input);

    (void)argument;
    query_focus(FOCUS_SCHEMA);
    if (input.kind == INPUT_CLICK && input.x < 2)
        fold(model, ' ');
    else if (is_again)
        use(model, PRESS_ENTER);
}

static void put_line(struct pen pen, const struct rows *tree, size_t index)
{
    const char *kind = rows_text(tree, index, SCHEMA_KIND);
    struct text name = text_of(rows_text(tree, index, SCHEMA_NAME)),
                detail = text_of(rows_text(tree, index, SCHEMA_DETAIL));
    enum ink ink = strcmp(kind, "error") == 0 ? INK_BAD : strcmp(kind, "index") == 0 ? INK_FAINT : INK_PLAIN;

    if (!rows_integer(tree, index, SCHEMA_DEPTH)) {
        put(&pen, INK_ACCENT, is_open(tree, index) ? "▾ " : "▸ ");
        ink = INK_STRONG;
    } else {
        put(&pen, INK_WARNING, strcmp(kind, "key") == 0 ? "◆ " : "  ");
        detail = ink == INK_FAINT ? text_of(kind) : detail;
    }

    int room = pen_room(&pen), detail_width = painted_width(detail, room);

    if (painted_width(name, room) + 1 + detail_width > room)
        detail_width = 0;
    put_cell(&pen, ink, name, room - detail_width);
    put_text(&pen, INK_FAINT, detail);
}

static void draw(const struct model *model, struct rect rect, bool has_focus)
{
    const struct rows *tree = &model->query.schema;

    scroll_fit(&list, tree->count, rect.height);
    hotspot_add(rect, on_mouse, 0);
    if (!tree->count && tree->columns)
        paint_paragraph(&rect, INK_FAINT, "No tables yet.");
    for (size_t i = list.top; i < scroll_end(&list); i++) {
        struct pen pen = pen_at(rect, (int)(i - list.top));

        pen.forced = has_focus && i == list.cursor ? INK_CHOSEN : INK_PLAIN;
        put_line(pen, tree, i);
    }
}

const struct pane schema_pane = { NULL, draw, keys, take };
