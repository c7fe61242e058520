/* module_call.h (untrusted): reads `USING module(name = value, …)` from a CREATE VIRTUAL TABLE statement. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Part of the statement, without its quotes. */
struct word {
    const char *start;
    size_t length;
};

struct word module_name(const char *sql);
/* `start` is NULL if there is no such option. */
struct word module_option(const char *sql, const char *name);
/* Ignores case. */
bool word_is(struct word word, const char *text);
