/* colour.h (untrusted): the few styles that a terminal gets. None carries meaning that the text lacks. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define STYLE_STRONG "\x1b[1m"
#define STYLE_FAINT "\x1b[2m"
#define STYLE_ERROR "\x1b[31m"
#define STYLE_PLAIN "\x1b[0m"

/* True for a terminal, unless NO_COLOR or TERM says otherwise. */
bool takes_colour(FILE *file);
