/* words.h (untrusted): the words of a dot-command, and what they can mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define WHITE_SPACE " \t\n\v\f\r"

/* Cuts `line` up in place. Quotes keep a word together, and double ones allow C's backslash escapes.
 * Returns an array that ends with NULL, for free(), or NULL for lack of memory. */
char **split_words(char *line, size_t *count);

bool starts_with(const char *text, const char *prefix);
/* Frees `*text` and puts a copy of `with`, which may be NULL, in its place. False for lack of memory. */
bool replace_text(char **text, const char *with);
/* True for -NAME and --NAME. */
bool is_option(const char *word, const char *name);
/* Both leave their result alone on failure. `word` may be NULL. */
bool parse_count(const char *word, size_t *count);
bool parse_switch(const char *word, bool *on);
/* Cuts off a comma or semicolon at the end, which sqlite3 overlooks after a number. */
char *without_punctuation(char *word);
