/* catalog.h (untrusted): enough of PostgreSQL's catalog for tools to list tables, columns and keys. Each
 * relation is a common table expression over sqlite_schema and the PRAGMAs. The server runs it as the user,
 * so it shows what the grants allow, and nothing is stored. The schema `main` is called `public`. */
#pragma once

#include "proxy/session.h"
#include "text/tokens.h"

struct pg_function {
    const char *name;
    const char *definition; /* as translate.c expands it */
    bool is_keyword;        /* it needs no parentheses */
};

/* NULL for others. */
const struct pg_function *pg_function_named(struct sql_token name, bool has_parentheses);
/* Writes the query after the definitions of the relations that it names. */
void pg_catalog_wrap(const struct pg_session *session, struct text query, struct writer *sql);
/* Whether a column of that name is a boolean in the catalog. */
bool pg_catalog_holds_truth(const char *name);
