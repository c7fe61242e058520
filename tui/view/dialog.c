#include "tui/view/dialog.h"

#include <limits.h>
#include <string.h>

#include "tui/state/editor.h"

enum {
    WIDTH = 74,
    PAGE_WIDTH_MAX = 132,
    LABEL_WIDTH = 12
};

static struct dialog {
    enum {
        DIALOG_NONE,
        DIALOG_CONFIRM,
        DIALOG_ASK,
        DIALOG_CHOOSE,
        DIALOG_PAGE
    } kind;
    char title[128], question[SS_MESSAGE_MAX];
    dialog_action *act;
    struct editor answer;
    bool is_suggestion; /* the answer, which typing replaces */
    const struct choice *choices;
    struct scroll scroll;
    struct writer text, lines; /* a struct text for each */
    int wrapped_at;
    bool has_labels;
} dialog;

static void close_dialog(void)
{
    editor_free(&dialog.answer);
    writer_free(&dialog.text);
    writer_free(&dialog.lines);
    dialog = (struct dialog){ 0 };
}

static void open_dialog(const char *title, const char *question, dialog_action *act, const char *answer)
{
    close_dialog();
    snprintf(dialog.title, sizeof dialog.title, "%s", title);
    snprintf(dialog.question, sizeof dialog.question, "%s", question);
    editor_set(&dialog.answer, text_of(answer));
    dialog.act = act;
}

void dialog_confirm(const char *title, const char *question, dialog_action *act, const char *answer)
{
    open_dialog(title, question, act, answer);
    dialog.kind = DIALOG_CONFIRM;
}

void dialog_ask(const char *title, const char *question, const char *suggestion, dialog_action *act)
{
    open_dialog(title, question, act, suggestion);
    dialog.kind = DIALOG_ASK;
    dialog.is_suggestion = true;
}

void dialog_choose(const char *title, const struct choice *choices, size_t count, size_t first,
                   dialog_action *act)
{
    open_dialog(title, "", act, "");
    dialog.kind = DIALOG_CHOOSE;
    dialog.choices = choices;
    dialog.scroll = (struct scroll){ .cursor = first, .count = count };
}

void dialog_page(const char *title, struct writer *text, bool has_labels)
{
    open_dialog(title, "", NULL, "");
    dialog.kind = DIALOG_PAGE;
    dialog.text = *text;
    dialog.text.size -= has_labels && text->size;
    dialog.has_labels = has_labels;
}

static void conclude(struct model *model)
{
    dialog_action *act = dialog.act;
    char answer[PATH_MAX];

    snprintf(answer, sizeof answer, "%s",
             dialog.choices ? dialog.choices[dialog.scroll.cursor].name : editor_text(&dialog.answer).bytes);
    close_dialog();
    if (act)
        act(model, answer);
}

static void edit_answer(int key)
{
    if (is_typed(key) && dialog.is_suggestion)
        editor_set(&dialog.answer, text_of(""));
    if (is_typed(key) && dialog.answer.bytes.size < PATH_MAX - MB_LEN_MAX)
        editor_type(&dialog.answer, key);
    else
        editor_take_key(&dialog.answer, key);
    dialog.is_suggestion = false;
}

static void take_key(struct model *model, int key)
{
    bool confirms = dialog.kind == DIALOG_CONFIRM;

    if (confirms ? key == 'y' || key == 'Y' : key == PRESS_ENTER)
        conclude(model);
    else if (key == PRESS_ESCAPE || key == CONTROL('C') ||
             (dialog.kind != DIALOG_ASK && key < 0x80 && strchr("qnN?\r", key)))
        close_dialog();
    else if (dialog.kind == DIALOG_ASK)
        edit_answer(key);
    else
        scroll_take_key(&dialog.scroll, key);
}

bool dialog_take(struct model *model, struct input input)
{
    if (!dialog.kind)
        return false;
    if (input.kind == INPUT_KEY)
        take_key(model, input.key);
    else if (dialog.kind == DIALOG_ASK && is_typed(input.key))
        edit_answer(input.key);
    return true;
}

static void on_mouse_outside(struct model *model, struct input input, int argument)
{
    (void)model, (void)argument;
    if (input.kind == INPUT_CLICK)
        close_dialog();
}

static void on_mouse_inside(struct model *model, struct input input, int key)
{
    if (input.kind == INPUT_WHEEL)
        scroll_take_mouse(&dialog.scroll, input);
    else if (key)
        take_key(model, key);
}

static void on_mouse_choice(struct model *model, struct input input, int argument)
{
    (void)argument;
    if (scroll_take_mouse(&dialog.scroll, input))
        conclude(model);
}

/* Centred, with an inside of that height. */
static struct rect draw_box(struct rect screen, int height, int width, const char *keys)
{
    struct rect box = { 0, 0, clamp_int(height + 2, 0, screen.height - 2),
                        clamp_int(width, 0, screen.width) };

    box.y = (screen.height - box.height) / 2;
    box.x = (screen.width - box.width) / 2;
    paint_blank(box);
    paint_cursor(-1, 0);
    hotspot_add(screen, on_mouse_outside, 0);
    hotspot_add(box, on_mouse_inside, 0);

    struct rect inside = paint_box(box, dialog.title, true);

    paint_box_remark(box, false, INK_FAINT, keys);
    return inside;
}

static void put_button(struct pen *pen, const char *label, int key)
{
    hotspot_add((struct rect){ pen->y, pen->x, 1, (int)strlen(label) }, on_mouse_inside, key);
    put(pen, INK_MARKED, label);
    put(pen, INK_PLAIN, "  ");
}

static void put_answer(struct pen *pen)
{
    struct text text = editor_text(&dialog.answer), before = { text.bytes, dialog.answer.cursor };

    while (painted_width(before, pen_room(pen)) >= pen_room(pen) && before.size)
        before = text_after(before, painted_glyph(before).size);
    put_text(pen, dialog.is_suggestion ? INK_FAINT : INK_STRONG, before);
    paint_cursor(pen->y, pen->x);
    put_text(pen, INK_STRONG, text_after(text, dialog.answer.cursor));
}

static void draw_question(struct rect screen)
{
    bool asks = dialog.kind == DIALOG_ASK;
    struct rect inside = draw_box(screen, paragraph_height(dialog.question, WIDTH - 4) + 2, WIDTH,
                                  asks ? "Enter accepts, Esc cancels" : "");
    struct pen pen = pen_at(cut_bottom(&inside, 1), 0);

    paint_paragraph(&inside, INK_PLAIN, dialog.question);
    if (asks) {
        put(&pen, INK_ACCENT, "▸ ");
        put_answer(&pen);
    } else {
        put_button(&pen, " y Yes ", 'y');
        put_button(&pen, " n No ", 'n');
    }
}

static void draw_choices(struct rect screen)
{
    struct rect inside = draw_box(screen, (int)dialog.scroll.count, WIDTH, "Enter chooses, Esc cancels");

    scroll_fit(&dialog.scroll, dialog.scroll.count, inside.height);
    hotspot_add(inside, on_mouse_choice, 0);
    for (size_t i = dialog.scroll.top; i < dialog.scroll.count; i++) {
        struct pen pen = pen_at(inside, (int)(i - dialog.scroll.top));

        pen.forced = i == dialog.scroll.cursor ? INK_CHOSEN : INK_PLAIN;
        put_cell(&pen, INK_STRONG, text_of(dialog.choices[i].name), LABEL_WIDTH / 2);
        put_cell(&pen, INK_PLAIN, text_of(dialog.choices[i].remark), pen_room(&pen));
    }
}

static void wrap_page(int width)
{
    struct wrap wrap = {
        { dialog.text.size ? (char *)dialog.text.bytes : "", dialog.text.size }, width, true, false
    };

    writer_rewind(&dialog.lines, 0);
    for (struct text line; wrap_next(&wrap, &line);)
        write_bytes(&dialog.lines, &line, sizeof line);
    dialog.wrapped_at = width;
}

static void put_line(struct pen pen, struct text line)
{
    const char *tab = dialog.has_labels ? memchr(line.bytes, '\t', line.size) : NULL;

    if (tab) {
        put_cell(&pen, INK_TITLE, (struct text){ line.bytes, (size_t)(tab - line.bytes) }, LABEL_WIDTH);
        line = text_after(line, (size_t)(tab - line.bytes) + 1);
    }
    put_text(&pen, INK_PLAIN, line);
}

static void draw_page(struct rect screen)
{
    int width = clamp_int(screen.width - 2, 8, dialog.has_labels ? WIDTH + 4 : PAGE_WIDTH_MAX);

    if (dialog.wrapped_at != width - 4)
        wrap_page(width - 4);

    size_t count = dialog.lines.size / sizeof(struct text);
    bool scrolls = count + 4 > (size_t)screen.height;
    struct rect inside = draw_box(screen, scrolls ? screen.height : (int)count, width,
                                  scrolls ? "↑ ↓ scroll, Esc closes" : "Esc closes");

    scroll_fit_page(&dialog.scroll, count, inside.height);
    for (int row = 0; row < inside.height && dialog.scroll.top + (size_t)row < count; row++)
        put_line(pen_at(inside, row),
                 ((const struct text *)dialog.lines.bytes)[dialog.scroll.top + (size_t)row]);
}

void dialog_draw(struct rect screen)
{
    if (dialog.kind == DIALOG_PAGE)
        draw_page(screen);
    else if (dialog.kind == DIALOG_CHOOSE)
        draw_choices(screen);
    else if (dialog.kind)
        draw_question(screen);
}
