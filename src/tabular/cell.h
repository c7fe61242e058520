/* cell.h (untrusted): the cells and records of a CSV or JSON file, before any type is decided. */
#pragma once

#include <stdint.h>

#include "text/display.h"

enum {
    COLUMNS_MAX = 2000, /* SQLite's limit */
    EXCERPT_BYTES = 40,
    CAUSE_BYTES = 512
};

enum cell_kind {
    CELL_ABSENT, /* a column of another file, or a key of another object */
    CELL_NULL,
    CELL_PLAIN, /* CSV, which has no types */
    CELL_STRING,
    CELL_NUMBER,
    CELL_BOOLEAN,
};

struct cell {
    enum cell_kind kind;
    struct text text;
};

/* Valid until its reader moves on. */
struct record {
    uint64_t line; /* where it starts */
    struct text raw;
    const char *fault; /* why it is not well formed, or NULL */
    size_t count;      /* of which COLUMNS_MAX at most are kept */
    struct cell cells[COLUMNS_MAX];
};

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Without spaces and tabs at either end. */
static inline struct text trimmed(struct text text)
{
    while (text.size && (text.bytes[0] == ' ' || text.bytes[0] == '\t'))
        text.bytes++, text.size--;
    while (text.size && (text.bytes[text.size - 1] == ' ' || text.bytes[text.size - 1] == '\t'))
        text.size--;
    return text;
}

bool same_text(struct text left, struct text right);
/* Both ignore the case of ASCII letters, as SQLite does in names. */
bool is_word(struct text text, const char *word);
bool take_prefix(struct text *text, const char *prefix);
/* Whether every byte is one of `bytes`. */
bool consists_of(struct text text, const char *bytes);

/* The start of a value, on one line and in quotes, for a message. */
struct excerpt {
    char text[EXCERPT_BYTES + sizeof "\"...\""];
};

struct excerpt excerpt_of(struct text text);
