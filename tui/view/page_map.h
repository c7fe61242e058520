/* page_map.h (untrusted): the database's pages in a box, a cell for each run of them. */
#pragma once

#include "tui/view/view.h"

void draw_page_map(const struct memory *memory, struct rect box);
/* The sum of a column of sqlshield_pages. */
uint64_t count_pages(const struct memory *memory, enum page_column column);
