/* sessions.c (untrusted): the sessions view: who is connected to the server, and how busy they are. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "client/users.h"
#include "tui/view/dialog.h"
#include "tui/view/table.h"

static const struct table_column columns[] = {
    { "id", -5 },  { "user", 0 },   { "role", 6 },     { "via", 4 }, { "state", 14 },
    { "age", -7 }, { "req/s", -6 }, { "latency", -7 }, { NULL, 0 },
};

static struct scroll list;
static int64_t chosen; /* the cursor follows its session, not its row */

static bool is_own(const struct sessions *sessions, int64_t id)
{
    return id == sessions->own[0] || id == sessions->own[1];
}

static void end_now(struct model *model, const char *id)
{
    model->sessions.to_end = strtoll(id, NULL, 10);
}

static void end(struct model *model, int key)
{
    const struct rows *rows = &model->sessions.rows;
    char question[512], id[24];

    (void)key;
    snprintf(id, sizeof id, "%" PRId64, rows_integer(rows, list.cursor, SESSION_ID));
    snprintf(question, sizeof question,
             "End session %s of %.64s (%.64s)? Its open transaction is rolled back.", id,
             rows_text(rows, list.cursor, SESSION_USER), rows_text(rows, list.cursor, SESSION_PEER));
    if (!rows->count)
        return;
    if (model->contact.server.role != ROLE_OWNER)
        model_say(model, SS_REFUSED, "Only an owner may end a session.");
    else if (is_own(&model->sessions, chosen))
        model_say(model, SS_INVALID, "That session is this screen's own. Ctrl-Q quits.");
    else
        dialog_confirm("End a session", question, end_now, id);
}

static const struct binding keys[] = {
    { { 'x', PRESS_DELETE }, "x", "end", "End the session, and roll its transaction back; for owners", end },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX])
{
    tables[0] = keys;
}

static bool take(struct model *model, struct input input)
{
    if (input.kind != INPUT_KEY || !scroll_take_key(&list, input.key))
        return false;
    chosen = rows_integer(&model->sessions.rows, list.cursor, SESSION_ID);
    return true;
}

static void update(struct model *model, bool is_shown)
{
    const struct rows *rows = &model->sessions.rows;

    model->sessions.is_wanted = is_shown;
    for (size_t i = 0; i < rows->count; i++)
        if (rows_integer(rows, i, SESSION_ID) <= chosen)
            list.cursor = i;
    scroll_fit(&list, rows->count, (int)list.height);
    chosen = rows_integer(rows, list.cursor, SESSION_ID);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    (void)argument;
    scroll_take_mouse(&list, input);
    chosen = rows_integer(&model->sessions.rows, list.cursor, SESSION_ID);
}

static double figure_at(const struct rows *rows, size_t index, enum session_column column)
{
    struct value value = rows_at(rows, index, column);

    return value_number(&value);
}

/* The server's clock has nothing finer than milliseconds. */
static struct words spell_latency(double seconds)
{
    return isnan(seconds)    ? (struct words){ "" }
           : seconds < 0.001 ? (struct words){ "<1 ms" }
                             : spell_seconds(seconds);
}

static void put_session(struct table_row row, const struct sessions *sessions, size_t index)
{
    const struct rows *rows = &sessions->rows;
    const char *state = rows_text(rows, index, SESSION_STATE);
    double rate = figure_at(rows, index, SESSION_RATE),
           age = (double)time(NULL) - figure_at(rows, index, SESSION_SINCE);
    int64_t id = rows_integer(rows, index, SESSION_ID);
    char number[24], user[96];

    snprintf(number, sizeof number, "%" PRId64, id);
    snprintf(user, sizeof user, "%.64s%s", rows_text(rows, index, SESSION_USER),
             is_own(sessions, id) ? " (here)" : "");
    table_put(&row, INK_FAINT, number);
    table_put(&row, is_own(sessions, id) ? INK_FAINT : INK_STRONG, user);
    table_put(&row, INK_PLAIN, rows_text(rows, index, SESSION_ROLE));
    table_put(&row, INK_ACCENT, rows_text(rows, index, SESSION_TRANSPORT));
    table_put(&row,
              strcmp(state, "idle") == 0      ? INK_FAINT
              : strcmp(state, "running") == 0 ? INK_GOOD
                                              : INK_WARNING,
              state);
    table_put(&row, INK_PLAIN, age >= 1 ? spell_seconds(age).text : "new");
    table_put(&row, INK_NUMBER, isnan(rate) ? "" : spell_roughly(round(rate)).text);
    table_put(&row, INK_NUMBER, spell_latency(figure_at(rows, index, SESSION_LATENCY)).text);
}

static void draw_load(const struct model *model, struct rect box)
{
    const struct history *requests = &model->sessions.requests;
    struct rect inside = paint_box(box, "Requests", false);
    char text[256];

    paint_columns(inside, INK_ACCENT, requests->values, requests->count,
                  history_peak(requests, inside.width));
    snprintf(text, sizeof text, "%s/s, peak %s/s", spell_roughly(round(history_last(requests))).text,
             spell_roughly(round(history_peak(requests, inside.width))).text);
    paint_box_remark(box, true, INK_ACCENT, requests->count ? text : "");
    snprintf(text, sizeof text, "you are %s (%s) · round trip %s", model->contact.server.user,
             role_name(model->contact.server.role), spell_seconds(model->contact.round_trip).text);
    paint_box_remark(box, false, INK_FAINT, model->contact.reach ? "" : text);
}

static void draw(const struct model *model, struct rect rect)
{
    const struct rows *rows = &model->sessions.rows;
    char text[256];

    if (model->target.is_served)
        draw_load(model, cut_top(&rect, clamp_int(rect.height / 4, 5, 10)));

    struct rect inside = paint_box(rect, "Sessions", true);

    if (!model->target.is_served) {
        paint_paragraph(
            &inside, INK_FAINT,
            "This database is open in this process, with no server and so no other sessions. To share a "
            "file, run `sqlshield serve` on it.");
        return;
    }
    table_heading(&inside, columns);
    scroll_fit(&list, rows->count, inside.height);
    hotspot_add(inside, on_mouse, 0);
    for (size_t i = list.top; i < scroll_end(&list); i++)
        put_session(table_row_at(inside, columns, &list, i, INK_CHOSEN), &model->sessions, i);
    snprintf(text, sizeof text, "%zu%s", rows->count,
             model->contact.server.role == ROLE_OWNER ? " in all" : " of yours");
    paint_box_remark(rect, true, INK_FAINT, rows->count ? text : "");
    snprintf(text, sizeof text, "from %.64s · %s", rows_text(rows, list.cursor, SESSION_PEER),
             spell_amount((uint64_t)rows_integer(rows, list.cursor, SESSION_REQUESTS), "request").text);
    paint_box_remark(rect, false, INK_FAINT, rows->count ? text : "");
}

const struct view sessions_view = { "Sessions", update, draw, list_keys, take };
