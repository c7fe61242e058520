/* query.h (trusted): a compiled statement. All SQL from a client runs through here, so that our PRAGMAs act
 * when they are executed and no row leaves after a violation. */
#pragma once

#include "common/wire.h"
#include "policy/call.h"
#include "sql/connection.h"

struct query {
    struct connection *connection;
    sqlite3_stmt *statement; /* NULL if the text held only space and comments. It takes the parameters */
    struct call *call;
    rule_changer *changer;
    char *change; /* the rest of that statement's text */
    struct pragma_call pragma;
    bool attaches_file;
    const char *notice; /* for the user, from the last step; or NULL */
};

/* Compiles the first statement of `sql`, which a NUL must follow. `*used` is its length. */
ss_status query_prepare(struct query *query, struct connection *connection, const char *sql, size_t size,
                        size_t *used, struct ss_error *error);
void query_finalize(struct query *query);

int query_parameter_count(const struct query *query);
/* The statement that names its columns, or NULL; and a number that changes when they may have. */
sqlite3_stmt *query_shape(const struct query *query);
int query_revision(const struct query *query);
bool query_only_reads(const struct query *query);
bool query_is_running(const struct query *query);
/* Starts over, with every parameter NULL. */
void query_reset(struct query *query);
/* `index` counts from 0. Without `copy`, the value's bytes must last until the next reset. */
ss_status query_bind(struct query *query, int index, const struct value *value, bool copy,
                     struct ss_error *error);
/* After the last row or a failure, the next step starts over. */
ss_status query_step(struct query *query, bool *has_row, struct ss_error *error);
/* False if the heap ran out. */
bool query_column(const struct query *query, int index, struct value *value);
bool statement_column(sqlite3_stmt *statement, int index, struct value *value);
/* Ends a statement that has rows left as a failure, for the reason already in `error`: its changes are
 * undone. */
ss_status query_abort(struct query *query, struct ss_error *error);
