/* loop.h (untrusted): the screen's thread. It sleeps until there is input or news, and then draws. */
#pragma once

#include "tui/state/model.h"

/* Until the user quits, or a signal comes, whose number it returns. */
int loop_run(struct model *model);
