#include "tui/state/scroll.h"

#include "tui/screen/terminal.h"

static size_t at_most(size_t value, size_t most)
{
    return value < most ? value : most;
}

static size_t less(size_t value, size_t by)
{
    return value - at_most(by, value);
}

void scroll_fit(struct scroll *scroll, size_t count, int height)
{
    scroll->count = count;
    scroll->height = height > 0 ? (size_t)height : 1;
    scroll->cursor = at_most(scroll->cursor, less(count, 1));
    scroll->top = at_most(scroll->top, at_most(scroll->cursor, less(count, scroll->height)));
    if (scroll->cursor >= scroll->top + scroll->height)
        scroll->top = scroll->cursor + 1 - scroll->height;
}

void scroll_fit_page(struct scroll *scroll, size_t count, int height)
{
    scroll->height = height > 0 ? (size_t)height : 1;
    scroll->count = less(count, scroll->height) + 1;
    scroll->top = scroll->cursor = at_most(scroll->cursor, scroll->count - 1);
}

bool scroll_take_key(struct scroll *scroll, int key)
{
    size_t page = scroll->height, half = (page + 1) / 2;
    const struct {
        int keys[2];
        size_t to;
    } moves[] = {
        { { PRESS_UP, 'k' }, less(scroll->cursor, 1) },
        { { PRESS_DOWN, 'j' }, scroll->cursor + 1 },
        { { PRESS_PAGE_UP, CONTROL('B') }, less(scroll->cursor, page) },
        { { PRESS_PAGE_DOWN, CONTROL('F') }, scroll->cursor + page },
        { { CONTROL('U') }, less(scroll->cursor, half) },
        { { CONTROL('D') }, scroll->cursor + half },
        { { PRESS_HOME, 'g' }, 0 },
        { { PRESS_END, 'G' }, scroll->count },
    };

    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++)
        if (key == moves[i].keys[0] || key == moves[i].keys[1]) {
            scroll->cursor = at_most(moves[i].to, less(scroll->count, 1));
            return true;
        }
    return false;
}
