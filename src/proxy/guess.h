/* guess.h (untrusted): the kinds of a statement's expressions, read off its text, for when no value shows
 * them. A guess names a kind only if every value of the expression fits it. */
#pragma once

#include "proxy/types.h"

/* Fills in those of the `count` kinds that are unknown, with text if nothing better is found. */
void pg_guess_kinds(struct text sql, enum pg_kind *kinds, size_t count);
