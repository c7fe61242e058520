/* view.h (untrusted): a view, or a pane of one, and its keys. Each keeps its own cursors, and is called by
 * the screen's thread with the model's lock. */
#pragma once

#include "tui/screen/spell.h"
#include "tui/screen/terminal.h"
#include "tui/screen/widgets.h"
#include "tui/screen/wrap.h"
#include "tui/state/model.h"
#include "tui/state/scroll.h"

/* One row drives the key, the footer and the help. A table ends with one that has no label. */
struct binding {
    int keys[2]; /* none for a row that only explains */
    const char *label;
    const char *brief; /* NULL keeps it out of the footer */
    const char *help;  /* NULL keeps it out of the help */
    void (*act)(struct model *model, int key);
};

enum {
    KEY_TABLES_MAX = 2
};

struct view {
    const char *title;
    /* Before each drawing, shown or not: follows the model, and tells the feeds what it needs. May be NULL.
     */
    void (*update)(struct model *model, bool is_shown);
    void (*draw)(const struct model *model, struct rect rect);
    /* Those in force now, the more particular first. */
    void (*list_keys)(const struct binding *tables[KEY_TABLES_MAX]);
    /* Before the tables: typing and moving. False if it has no use for the input. May be NULL. */
    bool (*take)(struct model *model, struct input input);
};

extern const struct view query_view, memory_view, violations_view, sessions_view, bench_view;

/* The input's place counts from the hotspot's corner. */
typedef void hotspot_handler(struct model *model, struct input input, int argument);

/* While drawing: where the mouse does something. A later one covers an earlier. */
void hotspot_add(struct rect rect, hotspot_handler *handle, int argument);
void hotspots_clear(void);
void hotspots_take(struct model *model, struct input input);
/* For a list: a click moves the cursor, and the wheel scrolls. True for a click on the cursor's own row. */
bool scroll_take_mouse(struct scroll *scroll, struct input input);
