/* header.h (untrusted): finds the table's column for each name of a header, or key of an object, and adds
 * those that are new. A name that is empty or taken gets a free one. Failures are the lines'. */
#pragma once

#include "tabular/table.h"

/* Sets the sheet's width and positions. Without a header, the record is the first row and the names are all
 * empty. */
ss_status place_header(struct table *table, struct sheet *sheet, const struct record *header,
                       struct lines *lines);
/* Keys are told apart by their exact spelling.  */
ss_status place_key(struct table *table, struct text key, struct lines *lines, size_t *position);
