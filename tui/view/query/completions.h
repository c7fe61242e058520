/* completions.h (untrusted): the list of words that Tab offers in the editor. */
#pragma once

#include "tui/state/editor.h"
#include "tui/view/view.h"

void completions_ask(struct model *model, const struct editor *editor);
/* Takes the runner's answer, unless the editor has moved on. A single word goes straight in. */
void completions_update(struct model *model, struct editor *editor);
/* False if the list is not open, or the key closes it and has a use of its own. */
bool completions_take_key(struct editor *editor, int key);
/* Beside the cursor's place on the screen. */
void completions_draw(struct rect bounds, int y, int x);
