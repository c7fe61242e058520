/* cell.h (untrusted): shows one whole value in a dialog. */
#pragma once

#include "tui/view/view.h"

void show_cell(struct text column_name, const struct value *value);
