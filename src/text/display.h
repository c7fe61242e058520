/* display.h (untrusted): text as it is shown. A terminal gets true widths, and never a byte of data that it
 * could take for a command. Anything else gets the bytes as they are, a column a character, as from sqlite3.
 * LC_CTYPE must be UTF-8. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

/* May hold NULs. */
struct text {
    const char *bytes;
    size_t size;
};

struct text text_of(const char *string);
struct text text_after(struct text text, size_t size);
bool is_continuation_byte(char byte);
/* The size of the first character of a text that is not empty, or 0 if that is not valid UTF-8. */
size_t decode_character(struct text text, wchar_t *character);

/* One character, or one byte that is shown as its escape. */
struct glyph {
    size_t size;
    size_t width;
    char escape[sizeof "\\x1b"]; /* "" for a printable character */
};

struct glyph first_glyph(struct text text, bool terminal);
size_t display_width(struct text text, bool terminal);
/* Line feeds and tabs pass even to a terminal. */
void display_write(FILE *file, struct text text, bool terminal);
