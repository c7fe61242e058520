/* display.c (untrusted): UTF-8 decoding, widths and escapes. */
#include "text/display.h"

#include <string.h>

enum {
    LAST_CODE_POINT = 0x10ffff
};

struct text text_of(const char *string)
{
    return (struct text){ string, strlen(string) };
}

struct text text_after(struct text text, size_t size)
{
    return (struct text){ text.bytes + size, text.size - size };
}

bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t decode_character(struct text text, wchar_t *character)
{
    mbstate_t state = { 0 };

    *character = (unsigned char)text.bytes[0];
    if (*character < 0x80)
        return 1;

    size_t size = mbrtowc(character, text.bytes, text.size, &state);

    return size <= text.size && *character <= LAST_CODE_POINT ? size : 0;
}

static struct glyph escaped_glyph(char byte)
{
    struct glyph glyph = { .size = 1, .width = sizeof glyph.escape - 1 };

    snprintf(glyph.escape, sizeof glyph.escape, "\\x%02x", (unsigned char)byte);
    return glyph;
}

static struct glyph counted_glyph(struct text text)
{
    struct glyph glyph = { .size = 1, .width = !is_continuation_byte(text.bytes[0]) };

    while (glyph.size < text.size && is_continuation_byte(text.bytes[glyph.size]))
        glyph.size++;
    return glyph;
}

/* These make a terminal draw the text after them in another order. */
static bool overrides_direction(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

struct glyph first_glyph(struct text text, bool terminal)
{
    if ((unsigned char)text.bytes[0] < ' ')
        return escaped_glyph(text.bytes[0]);
    if (!terminal)
        return counted_glyph(text);

    wchar_t character = 0;
    size_t size = decode_character(text, &character);
    int width = size && !overrides_direction(character) ? wcwidth(character) : -1;

    return width < 0 ? escaped_glyph(text.bytes[0]) : (struct glyph){ .size = size, .width = (size_t)width };
}

size_t display_width(struct text text, bool terminal)
{
    size_t width = 0;

    while (text.size) {
        struct glyph glyph = terminal ? first_glyph(text, true) : counted_glyph(text);

        width += glyph.width;
        text = text_after(text, glyph.size);
    }
    return width;
}

void display_write(FILE *file, struct text text, bool terminal)
{
    size_t plain = terminal ? 0 : text.size;

    while (plain < text.size) {
        struct glyph glyph = first_glyph(text_after(text, plain), true);

        if (glyph.escape[0] && text.bytes[plain] != '\n' && text.bytes[plain] != '\t') {
            fwrite_unlocked(text.bytes, 1, plain, file);
            fputs_unlocked(glyph.escape, file);
            text = text_after(text, plain + glyph.size);
            plain = 0;
        } else {
            plain += glyph.size;
        }
    }
    fwrite_unlocked(text.bytes, 1, plain, file);
}
