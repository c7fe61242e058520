/* paint.h (untrusted): the one way onto the screen. Whatever a text holds, only printable characters reach
 * the terminal, inside the place that was given, and in an ASCII locale only ASCII of the same width. */
#pragma once

#include "text/display.h"

struct rect {
    int y, x, height, width;
};

/* Each takes a strip off `*rest`, as far as there is one. */
struct rect cut_top(struct rect *rest, int height);
struct rect cut_bottom(struct rect *rest, int height);
struct rect cut_left(struct rect *rest, int width);
struct rect inset(struct rect rect, int y, int x);
int clamp_int(int value, int least, int most);

/* None carries meaning that the text lacks. */
enum ink {
    INK_PLAIN,
    INK_STRONG,
    INK_FAINT,
    INK_BORDER,
    INK_ACCENT,
    INK_TITLE,
    INK_GOOD,
    INK_WARNING,
    INK_BAD,
    INK_KEYWORD,
    INK_NUMBER,
    INK_CHOSEN, /* the cursor of the pane that has the keys */
    INK_MARKED, /* that of another */
    INK_BADGE,
    INK_COUNT
};

/* Writes along one line, and stops at its end. */
struct pen {
    int y, x, end;
    enum ink forced; /* if not plain, in place of every other */
};

void paint_prepare(void);
/* Returns the whole screen, blank. */
struct rect paint_begin(void);
void paint_cursor(int y, int x);
void paint_end(void);
bool paints_ascii(void);

struct pen pen_at(struct rect rect, int row);
int pen_room(const struct pen *pen);
void put(struct pen *pen, enum ink ink, const char *text);
void put_text(struct pen *pen, enum ink ink, struct text text);
void put_format(struct pen *pen, enum ink ink, const char *format, ...) __attribute__((format(printf, 3, 4)));
void put_repeated(struct pen *pen, enum ink ink, const char *glyph, int count);
/* Exactly that wide: padded, or cut with an ellipsis. A negative width aligns right. */
void put_cell(struct pen *pen, enum ink ink, struct text text, int width);
void paint_blank(struct rect rect);

/* As it is painted: a line feed and a tab take one column each. */
struct glyph painted_glyph(struct text text);
/* It looks no further once past `most`. */
int painted_width(struct text text, int most);
