#include "tui/view/frame.h"

#include <string.h>

#include "tui/feed/runner.h"
#include "tui/view/dialog.h"
#include "tui/view/header.h"

enum {
    HEIGHT_MIN = 24,
    WIDTH_MIN = 80,
    NOTICE_HEIGHT_MAX = 6,
    VIOLATIONS_TAB = 2
};

static const struct view *const views[] = { &query_view, &memory_view, &violations_view, &sessions_view,
                                            &bench_view };
static size_t shown;

static void choose_view(struct model *model, int key)
{
    (void)model;
    shown = (size_t)(key - (key >= PRESS_F1 ? PRESS_F1 : '1'));
}

static void quit_now(struct model *model, const char *answer)
{
    (void)answer;
    model->is_quitting = true;
}

static void quit(struct model *model, int key)
{
    const struct query *query = &model->query;

    (void)key;
    if (query->in_transaction && model->contact.reach == REACH_OPEN)
        dialog_confirm("Quit", "A transaction is open. Roll it back and quit?", quit_now, "");
    else if (query->job)
        dialog_confirm("Quit", "A statement is running. Cancel it and quit?", quit_now, "");
    else if (!model->target.name && query->schema.count)
        dialog_confirm("Quit", "The database is in memory, and its tables will be gone. Quit?", quit_now, "");
    else
        quit_now(model, "");
}

static void cancel(struct model *model, int key)
{
    (void)key;
    if (!model->query.busy_since)
        model_say(model, SS_OK, "No statement is running. Ctrl-Q quits.");
    runner_cancel(model);
}

static void control_terminal(struct model *model, int key)
{
    (void)model;
    (key == CONTROL('Z') ? terminal_suspend : terminal_repaint)();
}

static void show_help(struct model *model, int key);

static const struct binding global_keys[] = {
    { { '1', PRESS_F1 }, "1-5 F1-F5", NULL, "Query, Memory, Violations, Sessions, Bench", choose_view },
    { { '2', PRESS_F1 + 1 }, "", NULL, NULL, choose_view },
    { { '3', PRESS_F1 + 2 }, "", NULL, NULL, choose_view },
    { { '4', PRESS_F1 + 3 }, "", NULL, NULL, choose_view },
    { { '5', PRESS_F1 + 4 }, "", NULL, NULL, choose_view },
    { { 0 }, "↑ ↓ j k", NULL, "Move; also PgUp, PgDn, ^B, ^F, ^U, ^D, g, G and the mouse", NULL },
    { { CONTROL('C') }, "^C", NULL, "Cancel the running statement", cancel },
    { { CONTROL('L') }, "^L", NULL, "Draw the screen again", control_terminal },
    { { CONTROL('Z') }, "^Z", NULL, "Suspend", control_terminal },
    { { '?' }, "?", "help", "This help", show_help },
    { { CONTROL('Q') }, "^Q", "quit", "Quit; also q and F10", quit },
    { { 'q', PRESS_F10 }, "", NULL, NULL, quit },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX + 1])
{
    memset((void *)tables, 0, KEY_TABLES_MAX * sizeof *tables);
    views[shown]->list_keys(tables);
    tables[KEY_TABLES_MAX] = global_keys;
}

static void show_help(struct model *model, int key)
{
    const struct binding *tables[KEY_TABLES_MAX + 1];
    struct writer text = { 0 };

    (void)model, (void)key;
    list_keys(tables);
    for (size_t i = 0; i <= KEY_TABLES_MAX; i++) {
        if (tables[i] && text.size)
            write_u8(&text, '\n');
        for (const struct binding *binding = tables[i]; binding && binding->label; binding++) {
            char line[256];

            if (binding->help)
                write_bytes(&text, line,
                            (size_t)snprintf(line, sizeof line, "%s\t%s\n", binding->label, binding->help));
        }
    }
    dialog_page("Keys", &text, true);
}

static void take_key(struct model *model, int key)
{
    const struct binding *tables[KEY_TABLES_MAX + 1];

    list_keys(tables);
    for (size_t i = 0; i <= KEY_TABLES_MAX; i++)
        for (const struct binding *binding = tables[i]; binding && binding->label; binding++)
            if (key == binding->keys[0] || key == binding->keys[1]) {
                binding->act(model, key);
                return;
            }
}

void frame_take_input(struct model *model, struct input input)
{
    if (input.kind == INPUT_NOTHING)
        return;
    if (input.kind != INPUT_PASTE)
        model->notice.message[0] = '\0';
    if (input.kind == INPUT_CLICK || input.kind == INPUT_WHEEL)
        hotspots_take(model, input);
    else if (!dialog_take(model, input) && !(views[shown]->take && views[shown]->take(model, input)) &&
             input.kind == INPUT_KEY)
        take_key(model, input.key);
}

static void click_key(struct model *model, struct input input, int key)
{
    if (input.kind == INPUT_CLICK)
        take_key(model, key);
}

static void draw_tabs(const struct model *model, struct pen pen)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        int start = pen.x;

        put_format(&pen, i == shown ? INK_CHOSEN : INK_ACCENT, " %zu", i + 1);
        put_format(&pen, i == shown ? INK_CHOSEN : INK_PLAIN, " %s ", views[i]->title);
        hotspot_add((struct rect){ pen.y, start, 1, pen.x - start }, click_key, PRESS_F1 + (int)i);
    }

    struct pen name = { pen.y, pen.end - (int)sizeof "sqlshield", pen.end, INK_PLAIN };
    struct rect badges = draw_badges(model, &pen);

    if (!badges.width)
        put(&name, INK_TITLE, "sqlshield");
    hotspot_add(badges, click_key, PRESS_F1 + VIOLATIONS_TAB);
}

static int width_of(const struct binding *binding)
{
    return binding->brief
               ? painted_width(text_of(binding->label), WIDTH_MIN) + (int)strlen(binding->brief) + 3
               : 0;
}

static void put_keys(struct pen *pen, const struct binding *table)
{
    for (const struct binding *binding = table; binding && binding->label; binding++) {
        if (!binding->brief || width_of(binding) > pen_room(pen))
            continue;
        if (binding->keys[0])
            hotspot_add((struct rect){ pen->y, pen->x, 1, width_of(binding) }, click_key, binding->keys[0]);
        put_format(pen, INK_TITLE, " %s", binding->label);
        put_format(pen, INK_FAINT, " %s ", binding->brief);
    }
}

static void draw_footer(struct pen pen)
{
    const struct binding *tables[KEY_TABLES_MAX + 1];
    struct pen right = pen;

    list_keys(tables);
    for (const struct binding *binding = global_keys; binding->label; binding++)
        pen.end -= width_of(binding);
    for (size_t i = 0; i < KEY_TABLES_MAX; i++)
        put_keys(&pen, tables[i]);
    right.x = pen.end;
    put_keys(&right, global_keys);
}

static void draw_notice(const struct model *model, struct rect *body)
{
    char text[SS_MESSAGE_MAX + 64];
    enum ink ink = model->notice.status ? INK_BAD : INK_GOOD;

    snprintf(text, sizeof text, "%s", model->notice.message);
    if (!*text && model->contact.reach == REACH_LOST) {
        snprintf(text, sizeof text, "Trying again each second: %s", model->contact.cause.message);
        ink = INK_WARNING;
    }
    if (*text) {
        int height = clamp_int(paragraph_height(text, body->width - 2), 1, NOTICE_HEIGHT_MAX);
        struct rect place = inset(cut_bottom(body, height), 0, 1);

        paint_paragraph(&place, ink, text);
    }
}

void frame_begin_with(const struct model *model)
{
    shown = model->contact.reach == REACH_REFUSED ? VIOLATIONS_TAB : 0;
}

void frame_draw(struct model *model)
{
    struct rect screen = paint_begin(), body = screen;
    bool fits = screen.height >= HEIGHT_MIN && screen.width >= WIDTH_MIN;

    hotspots_clear();
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i]->update)
            views[i]->update(model, fits && i == shown);
    if (!fits) {
        paint_paragraph(&body, INK_WARNING,
                        "The window is too small: sqlshield needs 80 by 24. Ctrl-Q quits.");
    } else {
        draw_tabs(model, pen_at(cut_top(&body, 1), 0));
        draw_header(model, cut_top(&body, HEADER_HEIGHT));
        draw_footer(pen_at(cut_bottom(&body, 1), 0));
        draw_notice(model, &body);
        views[shown]->draw(model, body);
    }
    dialog_draw(screen);
}
