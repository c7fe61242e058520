/* violations.c (untrusted): the violations view: the log, the newest first, and what to do about each entry.
 */
#include <inttypes.h>
#include <string.h>

#include "tui/feed/sampler.h"
#include "tui/view/dialog.h"
#include "tui/view/table.h"

static const struct {
    const char *kind, *meaning, *advice;
    enum ink ink;
} kinds[] = {
    { "modified", "A page, header or log record is not what sqlshield wrote.",
      "Keep the file as evidence. `sqlshield verify` names what is damaged; `sqlshield restore` brings back "
      "a backup.",
      INK_BAD },
    { "replayed", "An authentic log record is out of its place.",
      "Find out who can write to the database's folder, and restore a backup with `sqlshield restore`.",
      INK_BAD },
    { "truncated", "The file or its log was cut short.",
      "Put the whole file and its -log file back, or restore a backup with `sqlshield restore`.", INK_BAD },
    { "rolled back", "The file is older than its anchor.",
      "Put the latest file back. If you meant to go back, `sqlshield adopt` accepts it without the later "
      "commits.",
      INK_BAD },
    { "forked", "Another copy of this database has committed.",
      "Use that copy, or make this one a database of its own with `sqlshield adopt`.", INK_BAD },
    { "unanchored", "The anchor is missing, or older than the file.",
      "Check SQLSHIELD_HOME. If the file came from elsewhere and you trust it, run `sqlshield adopt`.",
      INK_BAD },
    { "bad payload", "A value of the key-value store was not the one that was stored.",
      "Suspect the server's host, the network, or whoever put it. The database is not affected; put the "
      "value again.",
      INK_BAD },
    { "replaced", "The path holds something other than the database that was there.",
      "If you did not put it there, find out who did before you trust its contents.", INK_WARNING },
    { "failed authentication", "A key or a login was missing or wrong.",
      "If it was not you or one of your users, change the passphrases and passwords that could be guessed.",
      INK_WARNING },
    { "deliberate restore", "`restore`, `adopt` or `.restore` was run.", "Nothing, if an owner meant it.",
      INK_PLAIN },
    { NULL, "A later release logged this.", "Look at it with that release.", INK_WARNING },
};

static const struct table_column columns[] = {
    { "time (UTC)", 19 }, { "kind", 21 }, { "times", -5 }, { "where", 0 }, { NULL, 0 },
};

static struct scroll list;
static char filter[128];
static int64_t
    chosen; /* the entry's number, so that news does not move the cursor off it; 0 for the newest */

static size_t kind_of(const struct rows *entries, size_t index)
{
    size_t kind = 0;

    while (kinds[kind].kind && strcmp(kinds[kind].kind, rows_text(entries, index, VIOLATION_KIND)) != 0)
        kind++;
    return kind;
}

struct line {
    char text[160];
};

static struct line spell_time(const char *iso)
{
    struct line line = { "" };

    if (strlen(iso) > sizeof "2026-01-31")
        snprintf(line.text, sizeof line.text, "%.10s %.8s", iso, iso + sizeof "2026-01-31");
    return line;
}

static struct line spell_place(const struct rows *entries, size_t index)
{
    int64_t first = rows_integer(entries, index, VIOLATION_FIRST_PAGE),
            last = rows_integer(entries, index, VIOLATION_LAST_PAGE);
    int64_t found = rows_integer(entries, index, VIOLATION_COMMIT_FOUND);
    int64_t expected = rows_integer(entries, index, VIOLATION_COMMIT_EXPECTED);
    struct line line = { "" };
    int length = !first
                     ? 0
                     : snprintf(line.text, sizeof line.text,
                                last > first ? "pages %" PRId64 "-%" PRId64 : "page %" PRId64, first, last);

    if (found || expected)
        snprintf(line.text + length, sizeof line.text - (size_t)length,
                 expected ? "%scommit %" PRId64 ", not %" PRId64 : "%scommit %" PRId64, length ? ", " : "",
                 found, expected);
    return line;
}

static bool passes(const struct rows *entries, size_t index)
{
    return !*filter || strcasestr(rows_text(entries, index, VIOLATION_KIND), filter) ||
           strcasestr(rows_text(entries, index, VIOLATION_DATABASE), filter) ||
           strcasestr(spell_time(rows_text(entries, index, VIOLATION_TIME)).text, filter) ||
           strcasestr(spell_place(entries, index).text, filter);
}

/* The entries that pass, the newest first: moves `*index`, which starts at their count, to the next. */
static bool next_passing(const struct rows *entries, size_t *index)
{
    while (*index > 0)
        if (passes(entries, --*index))
            return true;
    return false;
}

static void set_filter(struct model *model, const char *text)
{
    (void)model;
    snprintf(filter, sizeof filter, "%s", text);
    list.cursor = 0;
    chosen = 0;
}

static void ask_filter(struct model *model, int key)
{
    if (key == PRESS_ESCAPE)
        set_filter(model, "");
    else
        dialog_ask("Filter", "Show only entries whose time, kind, place or path holds this text.", filter,
                   set_filter);
}

static void write_field(struct writer *text, const char *label, const char *value)
{
    if (!*value)
        return;
    write_bytes(text, label, strlen(label));
    write_u8(text, '\t');
    write_bytes(text, value, strlen(value));
    write_u8(text, '\n');
}

static void show_whole(struct model *model, int key)
{
    const struct rows *entries = &model->violations.entries;
    size_t index = entries->count;
    struct writer text = { 0 };

    (void)key;
    for (size_t place = 0; place <= list.cursor; place++)
        if (!next_passing(entries, &index))
            return;
    write_field(&text, "Kind", rows_text(entries, index, VIOLATION_KIND));
    write_field(&text, "First", rows_text(entries, index, VIOLATION_TIME));
    write_field(&text, "Latest", rows_text(entries, index, VIOLATION_LAST_TIME));
    write_field(&text, "Times", spell_count((uint64_t)rows_integer(entries, index, VIOLATION_COUNT)).text);
    write_field(&text, "Where", spell_place(entries, index).text);
    write_field(&text, "Path", rows_text(entries, index, VIOLATION_DATABASE));
    write_field(&text, "Digest", rows_text(entries, index, VIOLATION_DIGEST));
    dialog_page("Entry", &text, true);
}

static const struct binding keys[] = {
    { { PRESS_ENTER }, "Enter", "detail", "Show all that the entry holds", show_whole },
    { { '/' }, "/", "filter", "Show only the entries that hold a text", ask_filter },
    { { PRESS_ESCAPE }, "Esc", "all", "Show all again", ask_filter },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX])
{
    tables[0] = keys;
}

static bool take(struct model *model, struct input input)
{
    (void)model;
    chosen = 0;
    return input.kind == INPUT_KEY && scroll_take_key(&list, input.key);
}

static void update(struct model *model, bool is_shown)
{
    if (is_shown)
        violations_mark_seen(model);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    (void)argument;
    chosen = 0;
    if (scroll_take_mouse(&list, input))
        show_whole(model, PRESS_ENTER);
}

static void draw_refusal(const struct contact *contact, struct rect *rect)
{
    int height = clamp_int(paragraph_height(contact->cause.message, rect->width - 4), 1, rect->height / 3);
    struct rect inside = paint_box(cut_top(rect, height + 2), "The database is refused", false);

    paint_paragraph(&inside, INK_BAD, contact->cause.message);
}

static void draw_chain(const struct model *model, struct rect box, struct rect *inside)
{
    const struct violations *violations = &model->violations;

    if (violations->failure.status) {
        paint_box_remark(box, true, INK_BAD,
                         violations->failure.status == SS_VIOLATION && model->target.is_file
                             ? "✗ chain broken"
                             : "not read");
        paint_paragraph(inside, INK_BAD, violations->failure.message);
    } else if (violations->was_read) {
        paint_box_remark(box, true, INK_GOOD,
                         model->target.is_file ? "✓ chain verifies" : "✓ chain verifies, says its host");
    }
}

static void fit_list(const struct rows *entries, int height)
{
    size_t count = 0;

    for (size_t index = entries->count; next_passing(entries, &index); count++)
        if (chosen && rows_integer(entries, index, VIOLATION_NUMBER) == chosen)
            list.cursor = count;
    scroll_fit(&list, count, height);
}

static void draw_advice(const struct rows *entries, size_t index, struct rect box)
{
    struct rect inside = paint_box(box, "What to do", false);

    if (index == SIZE_MAX)
        return;
    paint_paragraph(&inside, INK_STRONG, kinds[kind_of(entries, index)].meaning);
    paint_paragraph(&inside, INK_PLAIN, kinds[kind_of(entries, index)].advice);
}

/* Returns the cursor's entry, or SIZE_MAX. */
static size_t draw_entries(const struct rows *entries, struct rect rect)
{
    size_t at_cursor = SIZE_MAX, index = entries->count;

    table_heading(&rect, columns);
    fit_list(entries, rect.height);
    hotspot_add(rect, on_mouse, 0);
    for (size_t place = 0; place < scroll_end(&list) && next_passing(entries, &index); place++) {
        if (place < list.top)
            continue;

        struct table_row row = table_row_at(rect, columns, &list, place, INK_CHOSEN);

        at_cursor = place == list.cursor ? index : at_cursor;
        table_put(&row, INK_PLAIN, spell_time(rows_text(entries, index, VIOLATION_TIME)).text);
        table_put(&row, kinds[kind_of(entries, index)].ink, rows_text(entries, index, VIOLATION_KIND));
        table_put(&row, INK_NUMBER,
                  spell_roughly((double)rows_integer(entries, index, VIOLATION_COUNT)).text);
        table_put(&row, INK_PLAIN, spell_place(entries, index).text);
    }
    chosen = list.cursor ? rows_integer(entries, at_cursor, VIOLATION_NUMBER) : 0;
    return at_cursor;
}

static void draw(const struct model *model, struct rect rect)
{
    const struct violations *violations = &model->violations;
    char remark[256];

    if (model->contact.reach == REACH_REFUSED)
        draw_refusal(&model->contact, &rect);

    struct rect advice = cut_bottom(&rect, violations->entries.count ? 5 : 0);
    struct rect inside = paint_box(rect, "Violation log", true);

    draw_chain(model, rect, &inside);
    if (!model->target.name) {
        paint_paragraph(&inside, INK_FAINT, "The log is about files, and this database is in memory.");
    } else if (violations->entries.count) {
        draw_advice(&violations->entries, draw_entries(&violations->entries, inside), advice);
        snprintf(remark, sizeof remark, *filter ? "%zu of %zu hold \"%s\"" : "%zu in all", list.count,
                 violations->entries.count, filter);
        paint_box_remark(rect, false, *filter ? INK_WARNING : INK_FAINT, remark);
    } else if (violations->was_read && !violations->failure.status) {
        paint_paragraph(&inside, model->contact.reach ? INK_PLAIN : INK_GOOD,
                        "Nothing has been logged about this database.");
        if (model->contact.reach == REACH_REFUSED && model->target.is_file)
            paint_paragraph(&inside, INK_PLAIN,
                            "If the refusal names an attached file, open that one with `sqlshield tui`.");
    }
}

const struct view violations_view = { "Violations", update, draw, list_keys, take };
