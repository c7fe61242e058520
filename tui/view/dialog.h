/* dialog.h (untrusted): the one box that may lie over the screen, and then gets every key. Escape closes it.
 */
#pragma once

#include "tui/view/view.h"

/* Called once the dialog has closed, so it may open another. */
typedef void dialog_action(struct model *model, const char *answer);

/* Only y confirms. */
void dialog_confirm(const char *title, const char *question, dialog_action *act, const char *answer);
void dialog_ask(const char *title, const char *question, const char *suggestion, dialog_action *act);

struct choice {
    const char *name, *remark;
};

/* The answer is a name. The choices must outlast the dialog. */
void dialog_choose(const char *title, const struct choice *choices, size_t count, size_t first,
                   dialog_action *act);
/* Takes the text over. With `has_labels`, what comes before a tab in each line is set apart. */
void dialog_page(const char *title, struct writer *text, bool has_labels);

/* False if none is open. */
bool dialog_take(struct model *model, struct input input);
void dialog_draw(struct rect screen);
