#include "tui/screen/wrap.h"

bool wrap_next(struct wrap *wrap, struct text *line)
{
    struct text rest = wrap->rest;
    size_t size = 0, word_start = 0;

    if (wrap->is_done)
        return false;
    for (int width = 0; size < rest.size && rest.bytes[size] != '\n';) {
        struct glyph glyph = painted_glyph(text_after(rest, size));

        if (wrap->keeps_words && rest.bytes[size] == ' ')
            word_start = size + 1;
        if ((width += (int)glyph.width) > wrap->width && size) {
            *line = (struct text){ rest.bytes, word_start ? word_start : size };
            wrap->rest = text_after(rest, line->size);
            return true;
        }
        size += glyph.size;
    }
    *line = (struct text){ rest.bytes, size };
    wrap->is_done = size == rest.size;
    wrap->rest = text_after(rest, size + !wrap->is_done);
    return true;
}

int paragraph_height(const char *text, int width)
{
    struct wrap wrap = { text_of(text), width, true, false };
    int height = 0;

    for (struct text line; wrap_next(&wrap, &line);)
        height++;
    return height;
}

void paint_paragraph(struct rect *rest, enum ink ink, const char *text)
{
    struct wrap wrap = { text_of(text), rest->width, true, false };

    for (struct text line; rest->height && wrap_next(&wrap, &line);) {
        struct pen pen = pen_at(cut_top(rest, 1), 0);

        put_text(&pen, ink, line);
    }
}
