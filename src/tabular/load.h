/* load.h (untrusted): the second reading of a table's sheets, which sends their rows to the database. */
#pragma once

#include "load/import.h"
#include "tabular/table.h"

/* The table has been surveyed. Adds the paths of any rejects files to `rejects_made`. */
ss_status load_table(struct import *import, struct table *table, struct text_list *rejects_made);
/* All but the rows. */
ss_status rehearse_table(struct import *import, struct table *table);
