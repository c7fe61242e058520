/* words.h (untrusted): ways to walk a statement's tokens. A list of words has one space between them. */
#pragma once

#include "text/tokens.h"

/* The token is not quoted, and has any letter case. */
bool pg_is_one_of(struct sql_token token, const char *words);
bool pg_take_one_of(struct text *rest, const char *words);
/* Takes all of the words, in order, or nothing. */
bool pg_take_phrase(struct text *rest, const char *words);
struct sql_token pg_peek(struct text rest);
/* As take_token, but with an opening parenthesis goes all up to its closing one. */
struct sql_token pg_take_outer(struct text *rest);
/* Stops before the first of the words that is outside parentheses; or at the end, and is then false. */
bool pg_skip_to(struct text *rest, const char *words);
/* Only space, comments and semicolons are left. */
bool pg_is_at_end(struct text rest);
/* A name as PostgreSQL reads it: without its quotes, or else in lower case. False if it does not fit. */
bool pg_copy_name(struct sql_token token, char *name, size_t capacity);
