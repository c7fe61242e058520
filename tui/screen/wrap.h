/* wrap.h (untrusted): breaks a text into the lines of a screen. */
#pragma once

#include "tui/screen/paint.h"

/* Set the first three. */
struct wrap {
    struct text rest;
    int width;
    bool keeps_words;
    bool is_done;
};

/* A line lacks its line feed. An empty text has one line, and so has what follows a last line feed. */
bool wrap_next(struct wrap *wrap, struct text *line);

int paragraph_height(const char *text, int width);
/* At the top of `*rest`, from which it is cut. */
void paint_paragraph(struct rect *rest, enum ink ink, const char *text);
