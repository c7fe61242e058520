/* flags.h (untrusted): how every command spells a flag. It takes one dash or two. Its value follows "=", or
 * is the next argument whatever that looks like. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/status.h"

struct flag {
    const char *spelling;
    const char *value_name; /* "" if it takes none */
    const char *summary;
};

/* Both take a word that starts with a dash. */
const char *without_dashes(const char *word);
bool flag_matches(const struct flag *flag, const char *word);

/* `*next` points at the flag in argv, and is moved on to the value if that is an argument of its own.
 * `*value` is NULL for a flag that takes none. */
ss_status flag_take_value(const struct flag *flag, char ***next, char **value, struct ss_error *error);

/* One line of help. */
void flag_print(FILE *out, const struct flag *flag);
