/* memory.c (untrusted): the memory view: gauges, graphs, the map of pages, and the keys that tune the VME. */
#include <inttypes.h>
#include <math.h>

#include "tui/feed/runner.h"
#include "tui/view/dialog.h"
#include "tui/view/page_map.h"

enum {
    LABEL_WIDTH = 9,
    GAUGES_HEIGHT = 6
};

static void run_pragma(struct model *model, const char *name, const char *value)
{
    char sql[128];

    snprintf(sql, sizeof sql, value ? "PRAGMA %s = '%s'" : "PRAGMA %s", name, value);
    runner_submit(model, JOB_PRAGMA, text_of(sql));
}

static void set_mode(struct model *model, const char *name)
{
    run_pragma(model, "vme_mode", name);
}

static void consider_mode(struct model *model, const char *name)
{
    const struct vme_mode *mode = NULL, *now = model->memory.now.mode;
    struct ss_error error;

    parse_vme_mode(name, &mode, &error);
    if (!mode->encrypts && (!now || now->encrypts))
        dialog_confirm(
            "Leave encryption",
            "Cold pages would only be authenticated. The host could read them, and what it has read stays "
            "read. Go on?",
            set_mode, name);
    else if (mode->encrypts && now && !now->encrypts && model->target.name)
        dialog_confirm("Encrypt the file",
                       "Every page is rewritten, and the file stays encrypted for good. Go on?", set_mode,
                       name);
    else
        set_mode(model, name);
}

static void choose_mode(struct model *model, int key)
{
    static struct choice choices[VME_MODE_COUNT];
    static char remarks[VME_MODE_COUNT][80];
    const struct vme_mode *now = model->memory.now.mode;

    (void)key;
    for (size_t i = 0; i < VME_MODE_COUNT; i++) {
        const struct vme_mode *mode = &vme_modes[i];

        snprintf(remarks[i], sizeof remarks[i], "%-36s%s",
                 mode->fetches  ? "warm store, read in place"
                 : mode->caches ? "warm store"
                                : "no warm store",
                 mode->encrypts ? "encrypted" : "NOT encrypted");
        choices[i] = (struct choice){ mode->name, remarks[i] };
    }
    dialog_choose("VME mode", choices, VME_MODE_COUNT, (size_t)((now ? now : vme_default_mode) - vme_modes),
                  consider_mode);
}

static void set_size(struct model *model, const char *text)
{
    struct ss_error error;
    uint64_t bytes = 0;
    char number[24];

    if (parse_warm_size(text, &bytes, &error)) {
        model_say(model, error.status, "%s", error.message);
        return;
    }
    snprintf(number, sizeof number, "%" PRIu64, bytes);
    run_pragma(model, "vme_warm_size", number);
}

static struct size_text size_of(int64_t bytes)
{
    return bytes < 0 ? (struct size_text){ "unknown" } : format_size((uint64_t)bytes);
}

static void resize(struct model *model, int key)
{
    (void)key;
    dialog_ask("Warm store", "Its new size, such as 80MiB. It starts empty.",
               size_of(model->memory.now.warm_size).text, set_size);
}

static void purge(struct model *model, int key)
{
    (void)key;
    run_pragma(model, "vme_purge", NULL);
}

static const struct binding keys[] = {
    { { 'm' }, "m", "mode", "Switch the VME's mode", choose_mode },
    { { 'w' }, "w", "warm size", "Resize the warm store", resize },
    { { 'p' }, "p", "purge", "Seal every warm page, and empty the warm store", purge },
    { { 0 }, NULL, NULL, NULL, NULL },
};

static void list_keys(const struct binding *tables[KEY_TABLES_MAX])
{
    tables[0] = keys;
}

static bool hides_pages(const struct model *model)
{
    return model->target.is_served && model->contact.server.role != ROLE_OWNER;
}

static void update(struct model *model, bool is_shown)
{
    model->memory.wants_pages = is_shown && !hides_pages(model);
}

static struct pen labelled(struct rect rect, int row, const char *label)
{
    struct pen pen = pen_at(rect, row);

    put_cell(&pen, INK_STRONG, text_of(label), LABEL_WIDTH);
    return pen;
}

/* Without an EPC, the limit is what the heap and the warm store may grow to. */
static void draw_trusted(const struct figures *now, struct rect rect)
{
    static const char *const names[] = { "code", "heap", "warm reserve" };
    const struct share shares[] = { { (double)now->code_bytes, INK_KEYWORD, "◆" },
                                    { (double)now->heap_bytes, INK_WARNING, "●" },
                                    { (double)now->warm_footprint, INK_GOOD, "■" } };
    bool has_epc = now->epc_bytes > 0;
    int64_t code = now->code_bytes > 0 ? now->code_bytes : 0,
            used = code + now->heap_bytes + now->warm_footprint;
    int64_t limit = has_epc ? now->epc_bytes : code + now->heap_limit + now->warm_size;
    struct pen pen = labelled(rect, 0, has_epc ? "EPC" : "Trusted"), legend = labelled(rect, 1, "");
    char total[80];

    pen.end -= snprintf(total, sizeof total, " %s of %s", size_of(used).text, size_of(limit).text);
    put_gauge(&pen, shares, COUNT_OF(shares), (double)limit);
    pen.end = legend.end;
    put(&pen, used > limit ? INK_BAD : INK_STRONG, total);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        put(&legend, shares[i].ink, shares[i].glyph);
        put_format(&legend, INK_FAINT, " %s %s  ", names[i], size_of((int64_t)shares[i].amount).text);
    }
    put(&legend, INK_BAD, has_epc && used > limit ? "past the EPC" : "");
}

static void draw_warm(const struct memory *memory, struct rect rect)
{
    const struct figures *now = &memory->now;
    struct pen pen = labelled(rect, 2, "Warm"), legend = labelled(rect, 3, "");
    char total[80];

    pen.end -= snprintf(total, sizeof total, " %s of %s", size_of(now->warm_bytes).text,
                        size_of(now->warm_size).text);
    put_gauge(&pen, &(struct share){ (double)now->warm_bytes, INK_GOOD, "■" }, 1, (double)now->warm_size);
    pen.end = legend.end;
    put(&pen, INK_STRONG, total);
    put_format(&legend, INK_FAINT, "%s pinned  %s dirty  cold store %s%s",
               spell_amount((uint64_t)now->pinned, "page").text,
               memory->pages.columns ? spell_count(count_pages(memory, PAGES_DIRTY)).text : "?",
               size_of(now->cold_bytes).text, now->mode->caches ? "" : "  (unused in this mode)");
}

enum unit {
    UNIT_SHARE,
    UNIT_COUNT,
    UNIT_BYTES
};

static struct words spell(double value, enum unit unit)
{
    struct words words = { "no reads" };

    if (unit == UNIT_SHARE && !isnan(value))
        snprintf(words.text, sizeof words.text, "%.0f%%", floor(100 * value));
    else if (unit != UNIT_SHARE)
        snprintf(words.text, sizeof words.text, "%.40s/s",
                 unit == UNIT_BYTES ? format_size((uint64_t)fmax(0, value)).text
                                    : spell_roughly(fmax(0, value)).text);
    return words;
}

static void draw_graph(struct rect box, const char *title, const struct history *history, enum unit unit,
                       enum ink ink)
{
    struct rect rect = paint_box(box, title, false);
    double top = unit == UNIT_SHARE ? 1 : history_peak(history, rect.width);
    char peak[64];

    paint_columns(rect, ink, history->values, history->count, top);
    paint_box_remark(box, true, ink, history->count ? spell(history_last(history), unit).text : "");
    snprintf(peak, sizeof peak, "peak %s", spell(top, unit).text);
    paint_box_remark(box, false, INK_FAINT, unit != UNIT_SHARE && top > 0 ? peak : "");
}

static void draw(const struct model *model, struct rect rect)
{
    const struct memory *memory = &model->memory;
    struct rect box = cut_top(&rect, GAUGES_HEIGHT), gauges = paint_box(box, "Trusted memory", false);
    struct rect graphs = cut_top(&rect, clamp_int(rect.height * 2 / 5, 5, 14));
    int third = graphs.width / 3;

    if (memory->now.mode) {
        draw_trusted(&memory->now, gauges);
        draw_warm(memory, gauges);
        paint_box_remark(box, true, model->contact.reach ? INK_WARNING : INK_FAINT,
                         model->contact.reach        ? "as last seen"
                         : memory->now.epc_bytes > 0 ? ""
                                                     : "no EPC here: shown against its own limits");
    } else {
        paint_paragraph(&gauges, INK_FAINT, model->contact.reach ? "The database is not open." : "");
    }
    draw_graph(cut_left(&graphs, third), "Hit rate", &memory->hit_rate, UNIT_SHARE, INK_GOOD);
    draw_graph(cut_left(&graphs, third), "Evictions", &memory->evictions, UNIT_COUNT, INK_WARNING);
    draw_graph(graphs, "Crypto", &memory->crypto, UNIT_BYTES, INK_ACCENT);
    if (hides_pages(model)) {
        rect = paint_box(rect, "Pages", false);
        paint_paragraph(&rect, INK_FAINT,
                        "Only an owner sees a server's pages, since they show what others read.");
    } else {
        draw_page_map(memory, rect);
    }
}

const struct view memory_view = { "Memory", update, draw, list_keys, NULL };
