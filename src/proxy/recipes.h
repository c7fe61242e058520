/* recipes.h (untrusted): the catalog queries of psql and of the JDBC driver that use arrays, or features that
 * SQLite lacks. Each is known by its text, and has one in its place that gives the same columns. */
#pragma once

#include "common/cursor.h"
#include "text/display.h"

/* False if the query, which a NUL follows, is none of them. The result is still to be translated. */
bool pg_follow_recipe(struct text query, struct writer *sql);
