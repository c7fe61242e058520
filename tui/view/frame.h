/* frame.h (untrusted): what surrounds the views, and who gets each input. With the model's lock. */
#pragma once

#include "tui/view/view.h"

void frame_begin_with(const struct model *model);
void frame_draw(struct model *model);
void frame_take_input(struct model *model, struct input input);
