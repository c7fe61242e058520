/* hotspot.c (untrusted): what is under the mouse, as last drawn. */
#include "tui/view/view.h"

enum {
    HOTSPOTS_MAX = 256,
    WHEEL_ROWS = 3
};

static struct hotspot {
    struct rect rect;
    hotspot_handler *handle;
    int argument;
} hotspots[HOTSPOTS_MAX];
static size_t count;

void hotspot_add(struct rect rect, hotspot_handler *handle, int argument)
{
    if (count < HOTSPOTS_MAX)
        hotspots[count++] = (struct hotspot){ rect, handle, argument };
}

void hotspots_clear(void)
{
    count = 0;
}

void hotspots_take(struct model *model, struct input input)
{
    for (size_t i = count; i-- > 0;) {
        const struct hotspot *hotspot = &hotspots[i];
        int y = input.y - hotspot->rect.y, x = input.x - hotspot->rect.x;

        if (y >= 0 && y < hotspot->rect.height && x >= 0 && x < hotspot->rect.width) {
            hotspot->handle(model, (struct input){ input.kind, input.key, y, x }, hotspot->argument);
            return;
        }
    }
}

bool scroll_take_mouse(struct scroll *scroll, struct input input)
{
    size_t before = scroll->cursor, clicked = scroll->top + (size_t)input.y;

    for (int i = 0; i < WHEEL_ROWS && input.kind == INPUT_WHEEL; i++)
        scroll_take_key(scroll, input.key);
    if (input.kind != INPUT_CLICK || clicked >= scroll->count)
        return false;
    scroll->cursor = clicked;
    return clicked == before;
}
