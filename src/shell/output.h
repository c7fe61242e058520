/* output.h (untrusted): where results go, and the settings that shape them. */
#pragma once

#include "common/wire.h"
#include "shell/display.h"

enum {
    SETTING_SIZE = 20, /* sqlite3 cuts separators and the text for NULL at the same length */
    DEFAULT_WRAP = 60,
};

struct output {
    FILE *file;
    bool terminal;
    const struct mode *mode;
    bool headers;
    size_t wrap; /* the widest that a cell of a box gets; 0 for no limit */
    char column_separator[SETTING_SIZE];
    char row_separator[SETTING_SIZE];
    char null_text[SETTING_SIZE];
};

void set_setting(char setting[SETTING_SIZE], const char *text);

struct number_text {
    char bytes[32];
};

/* A value as CAST would spell it, or the text for NULL. A number is written into `scratch`. */
struct text value_text(const struct output *output, const struct value *value, struct number_text *scratch);

struct hex_text {
    char text[2 * 32 + 1];
};

/* For ids and digests, of 32 bytes at most. */
struct hex_text hex_text(const uint8_t *bytes, size_t size);

/* For anything that comes from the database or from a file. */
void output_data(const struct output *output, struct text text);
/* For the shell's own punctuation, and separators that the user chose. */
void output_literal(const struct output *output, const char *literal);
void output_repeat(const struct output *output, const char *literal, size_t count);
/* Data, then spaces up to `width`. */
void output_padded(const struct output *output, struct text text, size_t width);
