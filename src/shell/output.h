/* output.h (untrusted): where results go, and the settings that shape them. */
#pragma once

#include "common/wire.h"
#include "text/number_text.h"

enum {
    SETTING_SIZE = 20, /* sqlite3 cuts separators and the text for NULL at the same length */
    DEFAULT_WRAP = 60,
};

/* How the modes that align columns fill a cell. */
struct cell_style {
    size_t wrap; /* the widest that one gets; 0 for no limit */
    bool word_wrap;
    bool quote;
};

struct output {
    FILE *file;
    bool terminal;
    bool colour;
    bool encoding_marked; /* the file needs no byte order mark, or has one */

    const struct mode *mode;
    bool mode_follows_file; /* none was chosen, and a terminal gets a box where a file gets a list */
    bool headers;
    bool headers_chosen; /* so the column mode leaves them alone */
    struct cell_style cells;
    struct writer widths;   /* an int a column, from .width */
    size_t columns_aligned; /* the most since then: .show lists a width for each */
    char *insert_table;     /* NULL for the default */
    char column_separator[SETTING_SIZE];
    char row_separator[SETTING_SIZE];
    char null_text[SETTING_SIZE];
};

/* Sends what follows to `file`, shaped for a terminal if it is one. */
void output_attach(struct output *output, FILE *file);
/* Frees the settings, and leaves the file open. */
void output_free(struct output *output);
/* Writes UTF-8's byte order mark, once a file. */
void output_mark_encoding(struct output *output);

/* 0 for as wide as need be, and negative to align right. */
int chosen_width(const struct output *output, size_t column);
/* sqlite3 aligns names by their bytes, which only a terminal is spared. */
size_t name_width(const struct output *output, struct text name);

void set_setting(char setting[SETTING_SIZE], const char *text);

/* A value as CAST would spell it, or the text for NULL. A number is written into `scratch`. */
struct text value_text(const struct output *output, const struct value *value, struct number_text *scratch);

/* For anything that comes from the database or from a file. */
void output_data(const struct output *output, struct text text);
/* The same in one of colour.h's styles, where the output takes colour. */
void output_styled(const struct output *output, const char *style, struct text text);
/* For the shell's own punctuation, and separators that the user chose. */
void output_literal(const struct output *output, const char *literal);
void output_repeat(const struct output *output, const char *literal, size_t count);
/* Data, then spaces up to `width`. */
void output_padded(const struct output *output, struct text text, size_t width);
