/* query_text.h (untrusted): the SQL of a Query or a Parse, a statement at a time. */
#pragma once

#include "proxy/fault.h"
#include "text/display.h"
#include "text/scanner.h"

struct pg_query_text {
    char *sql;
    struct scanner scanner;
    struct text statement; /* the present one */
    struct text rest;
};

/* The SQL is in a stream's input, which the scanner may change for a moment. */
bool pg_query_text_open(struct pg_query_text *text, const char *sql, struct pg_fault *fault);
/* Moves on to the next statement, which is empty only if the whole is. True if it is the last. */
bool pg_query_text_advance(struct pg_query_text *text);
/* Turns an offset in the present statement into a position in the whole. Returns false. */
bool pg_query_text_locate(const struct pg_query_text *text, struct pg_fault *fault);
