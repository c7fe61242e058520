/* editor.c (untrusted): the SQL editor and its history, which stays in memory.
 *
 * What has run stays to be read or changed, but is spent: typing replaces it, so nothing runs twice by
 * accident. */
#include <sqlite3.h>
#include <string.h>

#include "text/scanner.h"
#include "tui/feed/runner.h"
#include "tui/view/query/completions.h"
#include "tui/view/query/panes.h"

static struct editor editor;
static bool is_spent, follows_return;
static uint64_t ran_revision, failures_seen;
static struct text_list history;
static size_t recalled; /* the history's count while none is */
static struct scroll window;
static int width = 1, cursor_y, cursor_x;

static bool is_fresh(void)
{
    return is_spent || !editor.bytes.size;
}

static void remember(void)
{
    struct text text = editor_text(&editor);
    bool is_known =
        text_list_failed(&history) ||
        (history.count && strcmp(text_list_at(&history, history.count - 1).bytes, text.bytes) == 0);

    if (text.size && !is_known)
        text_list_add(&history, text);
    recalled = history.count;
}

static void run(struct model *model, int key)
{
    (void)key;
    if (!editor.bytes.size || !runner_submit(model, JOB_RUN, editor_text(&editor)))
        return;
    remember();
    is_spent = true;
    ran_revision = editor.revision;
    query_show(TAB_ROWS);
}

static void type(struct model *model, int character)
{
    if (is_spent)
        editor_set(&editor, text_of(""));
    is_spent = false;
    if (!editor_type(&editor, character))
        model_say(model, SS_INVALID,
                  "The editor holds %s at most. Run a longer script with the shell's .read.",
                  format_size(EDITOR_BYTES_MAX).text);
}

static void enter(struct model *model, int key)
{
    const char *sql = editor_text(&editor).bytes, *rest = sql + editor.cursor;

    if (is_fresh())
        editor_set(&editor, text_of(""));
    else if ((!rest[strspn(rest, " \t\n")] || !strchr(sql, '\n')) && (sql_is_complete(sql) || *sql == '.'))
        run(model, key);
    else
        type(model, '\n');
}

static void explain(struct model *model, int key)
{
    (void)key;
    if (runner_submit(model, JOB_PLAN, editor_text(&editor)))
        query_show(TAB_PLAN);
}

static void leave(struct model *model, int key)
{
    (void)model, (void)key;
    query_focus(FOCUS_RESULT);
}

static void complete(struct model *model, int key)
{
    const char *start = editor_text(&editor).bytes, *before = start + editor.cursor;

    while (before > start && before[-1] == ' ')
        before--;
    if (is_fresh()) {
        leave(model, key);
    } else if (before == start || before[-1] == '\n') {
        editor_replace(&editor, editor.cursor, text_of("  "));
    } else {
        completions_ask(model, &editor);
    }
}

/* A draft is not lost: it becomes the newest entry. */
static void recall(struct model *model, int key)
{
    bool goes_back = key == CONTROL('P') || key == PRESS_UP;

    (void)model;
    if (text_list_failed(&history) || (!goes_back && recalled == history.count))
        return;
    if (editor.bytes.size && (recalled == history.count || strcmp(text_list_at(&history, recalled).bytes,
                                                                  editor_text(&editor).bytes) != 0)) {
        bool shows_last_run = is_spent;

        remember();
        recalled -= !shows_last_run && recalled;
    }
    recalled = goes_back ? recalled - (recalled > 0) : recalled + 1;
    editor_set(&editor, recalled < history.count ? text_list_at(&history, recalled) : text_of(""));
    is_spent = false;
}

static void clear(struct model *model, int key)
{
    (void)model, (void)key;
    remember();
    editor_set(&editor, text_of(""));
}

static const struct binding keys[] = {
    { { PRESS_ENTER, '\n' }, "Enter", NULL, "Run, at the end of a text with a closing semicolon", enter },
    { { CONTROL('R') }, "^R", "run", "Run all that is in the editor, or run it again", run },
    { { CONTROL('X') }, "^X", "explain", "Show the first statement's plan, without running it", explain },
    { { '\t' }, "Tab", "complete", "Complete a name or keyword", complete },
    { { CONTROL('P'), CONTROL('N') },
      "^P ^N",
      "history",
      "Earlier and later statements; also ↑ and ↓",
      recall },
    { { CONTROL('G') }, "^G", NULL, "Clear the editor", clear },
    { { PRESS_ESCAPE }, "Esc", "result", "Go to the result, where letters are keys", leave },
    { { 0 }, "^A ^E", NULL, "Start and end of the line; ^W, ^U and ^K delete", NULL },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void move_up_or_down(struct model *model, int key)
{
    struct spot spot = editor_spot(&editor, editor.cursor, width);

    spot.row += key == PRESS_UP ? -1 : 1;
    if (is_spent || spot.row < 0 || spot.row > editor_spot(&editor, editor.bytes.size, width).row)
        recall(model, key);
    else
        editor_go_to(&editor, spot, width);
}

static void paste(struct model *model, int character)
{
    if (character != '\n' || !follows_return)
        type(model, character == '\r' ? '\n' : character);
    follows_return = character == '\r';
}

/* No statement starts with one of the keys that are let through. */
static bool take(struct model *model, struct input input)
{
    int key = input.key;

    if (input.kind == INPUT_PASTE)
        paste(model, key);
    else if (completions_take_key(&editor, key))
        return true;
    else if (key == PRESS_UP || key == PRESS_DOWN)
        move_up_or_down(model, key);
    else if (is_typed(key) && !(is_fresh() && key < 0x80 && strchr("12345?q", key)))
        type(model, key);
    else if (editor_take_key(&editor, key))
        is_spent = false;
    else
        return false;
    return true;
}

/* What ran before the failure goes, and the cursor points at the fault. */
static void point_at_failure(const struct query *query)
{
    const char *sql = editor_text(&editor).bytes;
    size_t start = query->failed_at + strspn(sql + query->failed_at, " \t\n");
    size_t fault = query->failed_at + (size_t)query->failure.offset;

    editor.cursor = start;
    editor_replace(&editor, 0, text_of(""));
    is_spent = query->failure.offset < 0 || fault < start || fault - start > editor.bytes.size;
    editor.cursor = is_spent ? editor.bytes.size : fault - start;
}

static void update(struct model *model, bool is_shown)
{
    (void)is_shown;
    if (failures_seen != model->query.failed_scripts && editor.revision == ran_revision)
        point_at_failure(&model->query);
    failures_seen = model->query.failed_scripts;
    completions_update(model, &editor);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    struct spot spot = { (int)window.top + input.y, input.x };

    (void)model, (void)argument;
    if (input.kind == INPUT_WHEEL)
        spot = (struct spot){ (int)window.cursor + (input.key == PRESS_UP ? -1 : 1), 0 };
    editor_go_to(&editor, spot, width);
    is_spent = false;
    query_focus(FOCUS_EDITOR);
}

int editor_pane_height(int inside_width)
{
    return editor_spot(&editor, editor.bytes.size, inside_width - 1).row + 1;
}

static void draw(const struct model *model, struct rect rect, bool has_focus)
{
    struct wrap wrap = { editor_text(&editor), width = rect.width - 1, true, false };
    struct highlighter highlighter = { .rest = wrap.rest };
    struct spot spot = editor_spot(&editor, editor.cursor, width);
    struct text line;

    (void)model;
    window.cursor = (size_t)spot.row;
    scroll_fit(&window, (size_t)editor_pane_height(rect.width), rect.height);
    for (int row = -(int)window.top; row < rect.height && wrap_next(&wrap, &line); row++) {
        struct pen pen = pen_at(rect, row);

        if (!editor.bytes.size)
            put(&pen, INK_FAINT, "Type SQL. Enter runs it once it ends in a semicolon.");
        else if (row >= 0)
            put_highlighted(&pen, &highlighter, line);
    }
    cursor_y = rect.y + spot.row - (int)window.top;
    cursor_x = rect.x + spot.column;
    if (has_focus)
        paint_cursor(cursor_y, cursor_x);
    hotspot_add(rect, on_mouse, 0);
}

bool editor_pane_has_draft(void)
{
    return !is_fresh();
}

void editor_pane_draw_completions(struct rect bounds)
{
    completions_draw(bounds, cursor_y, cursor_x);
}

void editor_pane_run(struct model *model, const char *sql)
{
    clear(model, 0);
    editor_set(&editor, text_of(sql));
    is_spent = false;
    run(model, 0);
}

void editor_pane_insert(const char *text)
{
    if (is_spent)
        editor_set(&editor, text_of(""));
    is_spent = false;
    editor_replace(&editor, editor.cursor, text_of(text));
}

const struct pane editor_pane = { update, draw, keys, take };
