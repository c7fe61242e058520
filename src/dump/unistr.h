/* unistr.h (untrusted): later versions of sqlite3 dump text with control characters as unistr('a\u000ab'), a
 * function that this SQLite lacks. */
#pragma once

#include "common/cursor.h"
#include "text/display.h"

/* Writes `sql` with a plain string for each such call, over what `expanded` held. False if it has none. A
 * call with an expression or a faulty escape is left for SQLite to refuse. */
bool expand_unistr(struct text sql, struct writer *expanded);
