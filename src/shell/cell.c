/* cell.c (untrusted): lines break where sqlite3 breaks them. */
#include "shell/cell.h"

#include <ctype.h>
#include <sys/param.h>

enum {
    TAB_STOP = 8
};

struct extent {
    size_t size;
    size_t width;
    bool full; /* the limit ended it */
};

static size_t line_break_size(struct text text)
{
    if (text.size >= 2 && text.bytes[0] == '\r' && text.bytes[1] == '\n')
        return 2;
    return text.size && text.bytes[0] == '\n';
}

static size_t printable_ascii_size(struct text text, size_t most)
{
    size_t size = 0;

    for (most = MIN(most, text.size); size < most && text.bytes[size] >= ' ' && text.bytes[size] <= '~';)
        size++;
    return size;
}

static void write_glyph(struct writer *line, struct text text, const struct glyph *glyph)
{
    if (text.bytes[0] == '\t')
        write_bytes(line, "        ", glyph->width);
    else if (glyph->escape[0])
        write_bytes(line, glyph->escape, glyph->width);
    else
        write_bytes(line, text.bytes, glyph->size);
}

static struct extent fill_line(struct writer *line, struct text text, size_t limit, bool terminal)
{
    size_t plain = printable_ascii_size(text, limit);
    struct extent taken = { .size = plain, .width = plain };

    write_bytes(line, text.bytes, plain);
    for (struct text rest; (rest = text_after(text, taken.size)).size && !line_break_size(rest);) {
        struct glyph glyph = first_glyph(rest, terminal);

        if (rest.bytes[0] == '\t')
            glyph.width =
                taken.width < limit ? MIN(TAB_STOP - taken.width % TAB_STOP, limit - taken.width) : 1;
        if ((taken.full = taken.width && taken.width + glyph.width > limit))
            break;
        write_glyph(line, rest, &glyph);
        taken.size += glyph.size;
        taken.width += glyph.width;
    }
    taken.full |= taken.width >= limit;
    return taken;
}

static bool is_in_word(struct text text, size_t at)
{
    return at < text.size && isalnum((unsigned char)text.bytes[at]);
}

/* The best place in the second half of the first `size` bytes: after a space, or else at a word's edge.
 * 0 if there is neither. */
static size_t word_break(struct text text, size_t size)
{
    for (size_t at = size; at > size / 2; at--)
        if (isspace((unsigned char)text.bytes[at - 1]))
            return at;
    for (size_t at = size; at > size / 2; at--)
        if (is_in_word(text, at - 1) != is_in_word(text, at) &&
            (at == text.size || !is_continuation_byte(text.bytes[at])))
            return at;
    return 0;
}

size_t cell_take_line(struct writer *line, struct text *rest, size_t limit, const struct output *output)
{
    size_t start = line->size;
    struct extent taken = fill_line(line, *rest, limit, output->terminal);
    size_t cut = taken.full && output->cells.word_wrap ? word_break(*rest, taken.size) : 0;

    if (cut && !line->failed) {
        writer_rewind(line, start);
        taken = fill_line(line, (struct text){ rest->bytes, cut }, limit, output->terminal);
        while (taken.size < rest->size && rest->bytes[taken.size] == ' ')
            taken.size++;
    }
    *rest = text_after(*rest, taken.size);
    /* The break stands for a tab that falls on it. */
    *rest = text_after(*rest, rest->size && rest->bytes[0] == '\t' ? 1 : line_break_size(*rest));
    return taken.width;
}
