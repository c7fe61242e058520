/* pragma.h (trusted): which PRAGMAs may run, and those that the enclave answers itself. */
#pragma once

#include "sql/database.h"

struct connection;

/* One of ours. It is noted when it is compiled, and acts only when it is executed. */
struct pragma_call {
    const struct pragma *pragma; /* NULL for any other statement */
    bool has_argument;
    char argument[64];
};

struct pragma_result {
    const char *text; /* the answer; or, if NULL, `number` */
    int64_t number;
    const char *notice; /* for the user, or NULL */
};

/* An authorizer's verdict. SQLITE_IGNORE fills the connection's `pragma`, and SQLITE_DENY its `denial`. */
int pragma_authorize(struct connection *connection, const char *schema, const char *name,
                     const char *argument);
/* The name of the column in which it answers, or NULL if it answers nothing. */
const char *pragma_column(const struct pragma_call *call);
ss_status pragma_execute(const struct pragma_call *call, struct connection *connection,
                         struct pragma_result *result, struct ss_error *error);
