/* bench.c (untrusted): the bench view: a form made from the table of suites, and a run's progress and bars.
 */
#include <math.h>
#include <string.h>

#include "host/about.h"
#include "tui/feed/bench_run.h"
#include "tui/view/view.h"

enum field {
    FIELD_SUITE,
    FIELD_MODES,
    FIELD_TRANSPORT,
    FIELD_SIZE,
    FIELD_COUNT
};

enum {
    OPTIONS_MAX = 16,
    LABEL_WIDTH = 11,
    ENGINE_WIDTH = 20,
    FIGURE_WIDTH = 10
};

static struct bench_choice choice = { .suite = suites, .is_quick = true };
static bool has_engines;
static enum field field;
static size_t engine_cursor;
static struct scroll page;

struct options {
    const char *label;
    size_t count, cursor;
    const char *names[OPTIONS_MAX];
    bool are_switches;
};

/* RDMA needs an address, which only the command takes. */
static struct options transport_options(void)
{
    struct options options = { .label = "Transport" };

    if (choice.suite->kind == SUITE_SERVER)
        options.names[options.count++] = "all";
    for (const char *const *name = choice.suite->transports; name && *name && strcmp(*name, "rdma") != 0;
         name++) {
        options.cursor = *name == choice.transport ? options.count : options.cursor;
        options.names[options.count++] = *name;
    }
    return options;
}

static struct options options_of(enum field which)
{
    struct options options = { .label = "Modes",
                               .cursor = engine_cursor,
                               .are_switches = choice.suite->has_engines };

    if (which == FIELD_SIZE)
        return (struct options){ "Size", 2, !choice.is_quick, { "quick", "full" }, false };
    if (which == FIELD_TRANSPORT)
        return transport_options();
    if (which == FIELD_SUITE) {
        options = (struct options){ .label = "Suite", .cursor = (size_t)(choice.suite - suites) };
        /* From the keeper's on, they have no native to draw their bars against. */
        for (; suites[options.count].name && suites[options.count].kind != SUITE_KEEPER; options.count++)
            options.names[options.count] = suites[options.count].name;
    }
    for (unsigned id = ENGINE_VANILLA; id < ENGINE_COUNT && options.are_switches; id++)
        options.names[options.count++] = engine_name(id);
    return options;
}

static void choose(size_t option)
{
    if (field == FIELD_SUITE) {
        choice.suite = &suites[option];
        choice.transport = NULL;
    } else if (field == FIELD_SIZE) {
        choice.is_quick = option == 0;
    } else if (field == FIELD_TRANSPORT) {
        choice.transport = option ? transport_options().names[option] : NULL;
    } else {
        engine_cursor = option;
    }
}

static void move_across(struct model *model, int key)
{
    struct options options = options_of(field);

    (void)model;
    if (options.count)
        choose((options.cursor + (key == PRESS_LEFT || key == 'h' ? options.count - 1 : 1)) % options.count);
}

static void move_down(struct model *model, int key)
{
    (void)model;
    field = (field + (key == PRESS_UP || key == 'k' ? FIELD_COUNT - 1 : 1)) % FIELD_COUNT;
}

static void toggle(struct model *model, int key)
{
    (void)model, (void)key;
    if (options_of(field).are_switches)
        choice.engines[ENGINE_VANILLA + engine_cursor] ^= true;
}

static void start(struct model *model, int key)
{
    (void)key;
    page.cursor = 0;
    if (model->bench.process)
        model_say(model, SS_BUSY, "A benchmark is running. x stops it.");
    else
        bench_start(model, &choice);
}

static void stop(struct model *model, int key)
{
    (void)key;
    bench_stop(model);
}

static void turn_page(struct model *model, int key)
{
    (void)model;
    scroll_take_key(&page, key);
}

static const struct binding keys[] = {
    { { PRESS_ENTER }, "Enter", "run", "Run the benchmark, on data of its own", start },
    { { PRESS_DOWN, 'j' }, "↓", "line", "The next line of the form; also j", move_down },
    { { PRESS_UP, 'k' }, "↑", NULL, "The one before; also k", move_down },
    { { PRESS_RIGHT, 'l' }, "→", "choose", "The next choice; also l", move_across },
    { { PRESS_LEFT, 'h' }, "←", NULL, "The one before; also h", move_across },
    { { ' ' }, "Space", "mode", "Put a mode in, or leave it out", toggle },
    { { 'x' }, "x", "stop", "Stop the benchmark", stop },
    { { PRESS_PAGE_DOWN, PRESS_PAGE_UP }, "PgDn", "scroll", "Scroll the bars; also PgUp", turn_page },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX])
{
    tables[0] = keys;
}

static bool take(struct model *model, struct input input)
{
    if (input.kind != INPUT_KEY || input.key != CONTROL('C') || !model->bench.process)
        return false;
    bench_stop(model);
    return true;
}

static void update(struct model *model, bool is_shown)
{
    (void)model, (void)is_shown;
    for (unsigned id = 0; id < ENGINE_COUNT && !has_engines; id++)
        choice.engines[id] = id == ENGINE_VANILLA || engine_mode(id) == vme_default_mode;
    has_engines = true;
}

static void on_mouse_option(struct model *model, struct input input, int argument)
{
    if (input.kind != INPUT_CLICK)
        return;
    field = (enum field)(argument / OPTIONS_MAX);
    choose((size_t)argument % OPTIONS_MAX);
    toggle(model, ' ');
}

static void draw_field(enum field which, struct pen pen)
{
    struct options options = options_of(which);

    put_cell(&pen, which == field ? INK_TITLE : INK_STRONG, text_of(options.label), LABEL_WIDTH);
    if (!options.count)
        put(&pen, INK_FAINT,
            which != FIELD_MODES              ? "local"
            : choice.suite->kind == SUITE_EPC ? "vanilla"
                                              : "the default one");
    for (size_t i = 0; i < options.count; i++) {
        bool is_on = options.are_switches ? choice.engines[ENGINE_VANILLA + i] : i == options.cursor;
        int start = pen.x;

        put_format(&pen,
                   which == field && i == options.cursor ? INK_CHOSEN
                   : is_on                               ? INK_STRONG
                                                         : INK_FAINT,
                   "%s %s", is_on ? "●" : "○", options.names[i]);
        hotspot_add((struct rect){ pen.y, start, 1, pen.x - start }, on_mouse_option,
                    (int)((size_t)which * OPTIONS_MAX + i));
        put(&pen, INK_PLAIN, " ");
    }
}

static void draw_progress(const struct bench *bench, struct rect rect)
{
    struct pen pen = pen_at(cut_top(&rect, 1), 0);

    put_format(&pen, INK_STRONG, "%u of %u ", bench->steps_done, bench->steps);
    put_gauge(&pen, &(struct share){ bench->steps_done, INK_ACCENT, "■" }, 1, bench->steps);
    paint_paragraph(&rect, INK_FAINT, bench->step);
}

static double ratio_at(const struct rows *bars, size_t index)
{
    return rows_at(bars, index, BAR_RATIO).real;
}

static bool starts_group(const struct rows *bars, size_t index)
{
    return !index || strcmp(rows_text(bars, index, BAR_GROUP), rows_text(bars, index - 1, BAR_GROUP)) != 0;
}

static void put_run(struct pen pen, const struct rows *bars, size_t index, double most)
{
    const char *engine = rows_text(bars, index, BAR_ENGINE);
    bool is_native = strncmp(engine, "native", strlen("native")) == 0;

    put(&pen, INK_PLAIN, "  ");
    put_cell(&pen, is_native ? INK_FAINT : INK_PLAIN, text_of(engine), ENGINE_WIDTH);
    put_cell(&pen, INK_NUMBER, text_of(rows_text(bars, index, BAR_FIGURE)), -FIGURE_WIDTH);
    put_format(&pen, INK_STRONG, " %6.2f× ", ratio_at(bars, index));
    put_bar(&pen, is_native ? INK_FAINT : INK_ACCENT, pen_room(&pen) * ratio_at(bars, index) / most);
}

static double most_in_group(const struct rows *bars, size_t first)
{
    double most = 1;

    for (size_t i = first; i < bars->count && (i == first || !starts_group(bars, i)); i++)
        most = fmax(most, ratio_at(bars, i));
    return most;
}

static void draw_bars(const struct rows *bars, struct rect rect)
{
    size_t lines = bars->count;
    double most = 1;

    for (size_t i = 0; i < bars->count; i++)
        lines += starts_group(bars, i);
    scroll_fit_page(&page, lines, rect.height);
    for (int i = 0, row = -(int)page.top; (size_t)i < bars->count; i++, row++) {
        if (starts_group(bars, (size_t)i)) {
            struct pen pen = pen_at(rect, row++);

            put(&pen, INK_TITLE, rows_text(bars, (size_t)i, BAR_GROUP));
            most = most_in_group(bars, (size_t)i);
        }
        put_run(pen_at(rect, row), bars, (size_t)i, most);
    }
}

static void on_mouse_bars(struct model *model, struct input input, int argument)
{
    (void)model, (void)argument;
    if (input.kind == INPUT_WHEEL)
        scroll_take_mouse(&page, input);
}

static void draw_outcome(const struct bench *bench, struct rect box)
{
    struct rect inside = paint_box(box, bench->suite ? bench->suite->name : "Result", false);
    char text[128];

    hotspot_add(inside, on_mouse_bars, 0);
    if (bench->process) {
        draw_progress(bench, inside);
    } else if (bench->failure.status) {
        paint_paragraph(&inside, bench->failure.status == SS_CANCELLED ? INK_WARNING : INK_BAD,
                        bench->failure.message);
    } else if (bench->suite) {
        if (bench->caveat[0])
            paint_paragraph(&inside, INK_WARNING, bench->caveat);
        draw_bars(&bench->bars, inside);
        paint_box_remark(box, true, INK_FAINT,
                         bench->suite->kind == SUITE_SERVER ? "against native's rate: longer is better"
                                                            : "against native: shorter is better");
        snprintf(text, sizeof text, "this machine, %s back end%s", backend_name(),
                 bench->is_quick ? "; quick, so rough" : "");
        paint_box_remark(box, false, INK_FAINT, text);
    } else {
        paint_paragraph(
            &inside, INK_FAINT,
            "Enter runs the suite on this machine, with data of its own. A full run takes minutes.\n\n"
            "native is SQLite without an enclave, and vanilla is SQLite inside one, without the VME.");
    }
}

static void draw(const struct model *model, struct rect rect)
{
    struct rect box = cut_top(&rect, FIELD_COUNT + 2), form = paint_box(box, "Benchmark", true);

    for (enum field each = 0; each < FIELD_COUNT; each++)
        draw_field(each, pen_at(form, (int)each));
    paint_box_remark(box, false, INK_FAINT, choice.suite->summary);
    draw_outcome(&model->bench, rect);
}

const struct view bench_view = { "Bench", update, draw, list_keys, take };
