/* scroll.h (untrusted): a cursor in a list that is longer than its window. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct scroll {
    size_t cursor, top;
    size_t count, height; /* as last fitted */
};

/* Keeps the cursor in the list, and in the window. */
void scroll_fit(struct scroll *scroll, size_t count, int height);
/* The same for a list that has no cursor, and moves as a whole. */
void scroll_fit_page(struct scroll *scroll, size_t count, int height);
/* Arrows, page keys and vi's. False for any other key. */
bool scroll_take_key(struct scroll *scroll, int key);
