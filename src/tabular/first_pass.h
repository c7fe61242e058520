/* first_pass.h (untrusted): finds the layout and the columns of a table's sheets, and surveys every value. It
 * needs no database, so a bad file is refused before one is made or locked. */
#pragma once

#include "tabular/table.h"

ss_status survey_table(struct table *table, struct ss_error *error);
