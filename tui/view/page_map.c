#include "tui/view/page_map.h"

struct look {
    const char *glyph;
    enum ink ink;
    const char *name;
};

enum {
    LOOK_COLD,
    LOOK_PARTLY_WARM,
    LOOK_WARM,
    LOOK_DIRTY,
    LOOK_PINNED,
    LOOK_READ,
    LOOK_WAS_READ
};

static const struct look looks[] = {
    [LOOK_COLD] = { "·", INK_BORDER, "cold" },      [LOOK_PARTLY_WARM] = { "▪", INK_GOOD, "partly warm" },
    [LOOK_WARM] = { "■", INK_GOOD, "warm" },        [LOOK_DIRTY] = { "●", INK_WARNING, "dirty" },
    [LOOK_PINNED] = { "◆", INK_KEYWORD, "pinned" }, [LOOK_READ] = { "█", INK_ACCENT, "being read" },
    [LOOK_WAS_READ] = { "▒", INK_ACCENT, NULL },
};

static uint64_t sum_of(const struct rows *pages, enum page_column column, size_t first, size_t end)
{
    uint64_t sum = 0;

    for (size_t i = first; i < end; i++)
        sum += (uint64_t)rows_integer(pages, i, column);
    return sum;
}

uint64_t count_pages(const struct memory *memory, enum page_column column)
{
    return sum_of(&memory->pages, column, 0, memory->pages.count);
}

static const struct look *look_of(const struct memory *memory, size_t first, size_t end)
{
    const struct rows *pages = &memory->pages;
    uint64_t warm = sum_of(pages, PAGES_WARM, first, end);
    uint8_t heat = 0;

    for (size_t i = first; i < end && i < pages->count; i++)
        heat = memory->heat[i] > heat ? memory->heat[i] : heat;
    if (sum_of(pages, PAGES_PINNED, first, end))
        return &looks[LOOK_PINNED];
    if (heat >= HEAT_MAX - 1)
        return &looks[heat == HEAT_MAX ? LOOK_READ : LOOK_WAS_READ];
    if (sum_of(pages, PAGES_DIRTY, first, end))
        return &looks[LOOK_DIRTY];
    return &looks[!warm                                           ? LOOK_COLD
                  : warm < sum_of(pages, PAGES_COUNT, first, end) ? LOOK_PARTLY_WARM
                                                                  : LOOK_WARM];
}

static void draw_legend(struct rect box)
{
    struct pen pen = pen_at(inset(box, 0, 1), box.height - 1);

    for (const struct look *look = looks; look->name; look++) {
        put_format(&pen, look->ink, " %s", look->glyph);
        put_format(&pen, INK_FAINT, " %s ", look->name);
    }
}

void draw_page_map(const struct memory *memory, struct rect box)
{
    const struct rows *pages = &memory->pages;
    struct rect rect = paint_box(box, "Pages", false);
    size_t room = (size_t)rect.height * (size_t)rect.width;
    char remark[256];

    draw_legend(box);
    if (!pages->count || !room) {
        paint_paragraph(&rect, INK_FAINT, pages->columns ? "The database has no pages yet." : "");
        return;
    }

    /* The stretches are spread over the room, but a page has one cell at most. */
    uint64_t page_count = count_pages(memory, PAGES_COUNT);
    size_t cells = page_count < room ? page_count : room;

    for (size_t cell = 0; cell < cells; cell++) {
        size_t first = cell * pages->count / cells, end = (cell + 1) * pages->count / cells;
        const struct look *look = look_of(memory, first, end > first ? end : first + 1);
        struct pen pen = pen_at(rect, (int)cell / rect.width);

        pen.x += (int)cell % rect.width;
        put(&pen, look->ink, look->glyph);
    }
    snprintf(remark, sizeof remark, "%s, %s warm", spell_amount(page_count, "page").text,
             spell_count(count_pages(memory, PAGES_WARM)).text);
    paint_box_remark(box, true, INK_FAINT, remark);
}
