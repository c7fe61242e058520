/* types.h (untrusted): decides from its survey how each column is read, and says why in its remarks. Unless
 * the user asks for a type, a column gets none that would alter one of its values. */
#pragma once

#include "tabular/table.h"

/* Takes account of each column's affinity, and of what it holds. */
ss_status decide_types(struct table *table, struct ss_error *error);
/* Whether what the database's column holds has a bearing on the decision. */
bool may_respell_dates(const struct table_column *column);
