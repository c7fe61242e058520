/* header.h (untrusted): the lines that say which database this is and what protects it. They never imply
 * more. */
#pragma once

#include "tui/view/view.h"

enum {
    HEADER_HEIGHT = 2
};

void draw_header(const struct model *model, struct rect rect);
/* What wants attention, right-aligned on the pen's line. Returns its place. */
struct rect draw_badges(const struct model *model, struct pen *pen);
