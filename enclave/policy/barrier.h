/* barrier.h (trusted): a virtual table whose rows come from a statement of its own. Its user's expressions
 * meet only the rows that come out, so their errors can tell nothing of the others. */
#pragma once

#include "policy/policy.h"

/* The module's client data, which is read only while it connects. */
struct barrier_plan {
    const char *view; /* or NULL, for the part of the schema that the session has grants on */
    struct actor definer;
    char *declaration;
    int column_count;
    bool filters; /* it may hand tests of equality to the view, for its indexes */
};

extern const sqlite3_module barrier_module;

/* For each column, once it has connected. */
void barrier_describe(sqlite3_vtab *barrier, int column, bool has_affinity, bool is_numeric);
