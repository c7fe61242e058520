/* column_names.h (untrusted): makes column names out of a file's header, as sqlite3's .import does. */
#pragma once

#include "text/text_list.h"

/* The name that a header's field asks for: "?" if it is empty. */
const char *wanted_name(const struct text_list *header, size_t index);

/* Fills `names` for the first `count` fields. Each name that is wanted twice, in any letter case, gets "_"
 * and its position, with as many zeroes between as make all names differ. False for lack of memory. */
bool make_unique_names(const struct text_list *header, size_t count, struct text_list *names);
