/* call.h (trusted): CALL. The procedure runs to its end, and commits, before its first row is handed out. So
 * its caller cannot take the rows and then stop it from recording that. */
#pragma once

#include "policy/procedure.h"

struct call;

/* The scan is past CALL, and is left at the statement's end. `arguments` is a statement of the caller's own,
 * with one row. */
ss_status call_prepare(struct call **call, sqlite3_stmt **arguments, struct connection *connection,
                       struct scan *scan, struct ss_error *error);
void call_destroy(struct call *call);

/* After the last row or a failure, the next step starts over. */
ss_status call_step(struct call *call, sqlite3_stmt *arguments, bool *has_row, struct ss_error *error);
void call_reset(struct call *call);
bool call_has_row(const struct call *call);
struct value call_column(const struct call *call, int index);
const struct procedure *call_procedure(const struct call *call);
/* Rises when the columns may have changed. */
int call_revision(const struct call *call);
