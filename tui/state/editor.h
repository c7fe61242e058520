/* editor.h (untrusted): a text that is being typed, and its cursor. It knows no screen but for a width. */
#pragma once

#include "common/cursor.h"
#include "text/display.h"

enum {
    EDITOR_BYTES_MAX = 1 << 20
};

/* All zeroes is an empty one. */
struct editor {
    struct writer bytes; /* a NUL follows them */
    size_t cursor;
    uint64_t revision; /* rises with each change of the text */
};

struct text editor_text(const struct editor *editor);
/* Puts the text in place of what lies from `start` to the cursor. False if it does not fit. */
bool editor_replace(struct editor *editor, size_t start, struct text text);
/* With the cursor at the end. */
void editor_set(struct editor *editor, struct text text);
bool editor_type(struct editor *editor, int character);
/* Moving along a line and deleting, with readline's keys too. False for any other key. */
bool editor_take_key(struct editor *editor, int key);
void editor_free(struct editor *editor);

/* On the screen, where lines wrap at `width`. */
struct spot {
    int row, column;
};

struct spot editor_spot(const struct editor *editor, size_t offset, int width);
/* To the nearest place. */
void editor_go_to(struct editor *editor, struct spot spot, int width);
