#include "tui/view/query/completions.h"

#include "tui/feed/runner.h"
#include "tui/view/table.h"

enum {
    HEIGHT_MAX = 8,
    WIDTH_MAX = 40
};

static struct completions offered;
static struct scroll list;
static struct editor *subject;
static uint64_t asked_revision;
static size_t asked_cursor;

void completions_ask(struct model *model, const struct editor *editor)
{
    asked_revision = editor->revision;
    asked_cursor = editor->cursor;
    runner_submit(model, JOB_COMPLETE, (struct text){ editor_text(editor).bytes, editor->cursor });
}

static void accept_word(struct editor *editor)
{
    editor_replace(editor, offered.start, text_list_at(&offered.words, list.cursor));
    text_list_free(&offered.words);
}

void completions_update(struct model *model, struct editor *editor)
{
    struct query *query = &model->query;

    subject = editor;
    if (query->has_completions) {
        text_list_free(&offered.words);
        offered = query->completions;
        query->completions = (struct completions){ 0 };
        query->has_completions = false;
        list = (struct scroll){ .count = offered.words.count };
    }
    if (editor->revision != asked_revision || editor->cursor != asked_cursor)
        text_list_free(&offered.words);
    if (offered.words.count == 1)
        accept_word(editor);
}

bool completions_take_key(struct editor *editor, int key)
{
    if (!offered.words.count)
        return false;
    if (key == '\t' || key == PRESS_DOWN || key == CONTROL('N')) {
        list.cursor = (list.cursor + 1) % list.count;
    } else if (key == PRESS_UP || key == CONTROL('P')) {
        list.cursor = (list.cursor + list.count - 1) % list.count;
    } else if (key == PRESS_ENTER) {
        accept_word(editor);
    } else {
        text_list_free(&offered.words);
        return key == PRESS_ESCAPE;
    }
    return true;
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    (void)model, (void)argument;
    scroll_take_mouse(&list, input);
    if (input.kind == INPUT_CLICK)
        accept_word(subject);
}

void completions_draw(struct rect bounds, int y, int x)
{
    struct rect box = { y + 1, x, clamp_int((int)offered.words.count, 0, HEIGHT_MAX), 0 };

    if (!offered.words.count)
        return;
    for (size_t i = 0; i < offered.words.count; i++)
        box.width =
            clamp_int(painted_width(text_list_at(&offered.words, i), WIDTH_MAX) + 2, box.width, WIDTH_MAX);
    box.x =
        clamp_int(x - (int)(asked_cursor - offered.start) - 1, bounds.x, bounds.x + bounds.width - box.width);
    scroll_fit(&list, offered.words.count, box.height);
    hotspot_add(box, on_mouse, 0);
    for (size_t i = list.top; i < scroll_end(&list); i++) {
        struct pen pen = pen_at(box, (int)(i - list.top));

        pen.forced = i == list.cursor ? INK_CHOSEN : INK_MARKED;
        put(&pen, INK_PLAIN, " ");
        put_cell(&pen, INK_PLAIN, text_list_at(&offered.words, i), box.width - 1);
    }
}
