#include "tui/screen/paint.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/settings.h"

enum {
    USUAL = -1,
    BYTES_A_COLUMN = 32, /* bounds the work on characters that have no width */
    ZERO_WIDTH_JOINER = 0x200d,
    EMOJI_SELECTOR = 0xfe0f
};

/* Mid-tones, which read on dark and light backgrounds. */
static const struct {
    short of_256[2], of_8[2];
    attr_t with_colour, without;
} inks[INK_COUNT] = {
    [INK_PLAIN] = { { USUAL, USUAL }, { USUAL, USUAL }, A_NORMAL, A_NORMAL },
    [INK_STRONG] = { { USUAL, USUAL }, { USUAL, USUAL }, A_BOLD, A_BOLD },
    [INK_FAINT] = { { 245, USUAL }, { USUAL, USUAL }, A_NORMAL, A_NORMAL },
    [INK_BORDER] = { { 240, USUAL }, { COLOR_BLUE, USUAL }, A_NORMAL, A_DIM },
    [INK_ACCENT] = { { 38, USUAL }, { COLOR_CYAN, USUAL }, A_NORMAL, A_NORMAL },
    [INK_TITLE] = { { 38, USUAL }, { COLOR_CYAN, USUAL }, A_BOLD, A_BOLD },
    [INK_GOOD] = { { 71, USUAL }, { COLOR_GREEN, USUAL }, A_NORMAL, A_NORMAL },
    [INK_WARNING] = { { 172, USUAL }, { COLOR_YELLOW, USUAL }, A_NORMAL, A_NORMAL },
    [INK_BAD] = { { 203, USUAL }, { COLOR_RED, USUAL }, A_BOLD, A_BOLD },
    [INK_KEYWORD] = { { 135, USUAL }, { COLOR_MAGENTA, USUAL }, A_BOLD, A_BOLD },
    [INK_NUMBER] = { { 74, USUAL }, { COLOR_CYAN, USUAL }, A_NORMAL, A_NORMAL },
    [INK_CHOSEN] = { { 16, 38 }, { COLOR_BLACK, COLOR_CYAN }, A_NORMAL, A_REVERSE },
    [INK_MARKED] = { { 255, 238 }, { COLOR_WHITE, COLOR_BLUE }, A_NORMAL, A_UNDERLINE },
    [INK_BADGE] = { { 231, 160 }, { COLOR_WHITE, COLOR_RED }, A_BOLD, A_BOLD | A_REVERSE },
};

static bool is_coloured, is_ascii;
static int cursor_y, cursor_x;

int clamp_int(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

struct rect cut_top(struct rect *rest, int height)
{
    struct rect strip = { rest->y, rest->x, clamp_int(height, 0, rest->height), rest->width };

    rest->y += strip.height;
    rest->height -= strip.height;
    return strip;
}

struct rect cut_bottom(struct rect *rest, int height)
{
    height = clamp_int(height, 0, rest->height);
    rest->height -= height;
    return (struct rect){ rest->y + rest->height, rest->x, height, rest->width };
}

struct rect cut_left(struct rect *rest, int width)
{
    struct rect strip = { rest->y, rest->x, rest->height, clamp_int(width, 0, rest->width) };

    rest->x += strip.width;
    rest->width -= strip.width;
    return strip;
}

struct rect inset(struct rect rect, int y, int x)
{
    cut_top(&rect, y);
    cut_bottom(&rect, y);
    cut_left(&rect, x);
    return cut_left(&rect, rect.width - x);
}

/* The process's own locale is always UTF-8, so the user's is looked at apart. */
void paint_prepare(void)
{
    const char *no_colour = getenv("NO_COLOR");
    locale_t users = newlocale(LC_CTYPE_MASK, "", NULL);

    is_ascii = !users || strcmp(nl_langinfo_l(CODESET, users), "UTF-8") != 0;
    if (users)
        freelocale(users);
    is_coloured =
        !(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short ink = 1; is_coloured && ink < INK_COUNT; ink++) {
        const short *pair = COLORS >= 256 ? inks[ink].of_256 : inks[ink].of_8;

        init_pair(ink, pair[0], pair[1]);
    }
}

bool paints_ascii(void)
{
    return is_ascii;
}

struct rect paint_begin(void)
{
    erase();
    cursor_y = -1;
    return (struct rect){ 0, 0, LINES, COLS };
}

void paint_cursor(int y, int x)
{
    cursor_y = y;
    cursor_x = x;
}

void paint_end(void)
{
    if (cursor_y < 0)
        curs_set(0);
    else
        move(cursor_y, cursor_x);
    refresh();
    if (cursor_y >= 0)
        curs_set(1);
}

struct pen pen_at(struct rect rect, int row)
{
    return (struct pen){ rect.y + row, rect.x, row >= 0 && row < rect.height ? rect.x + rect.width : rect.x,
                         INK_PLAIN };
}

int pen_room(const struct pen *pen)
{
    return pen->end - pen->x;
}

struct glyph painted_glyph(struct text text)
{
    return strchr("\n\t", text.bytes[0]) && text.bytes[0] ? (struct glyph){ .size = 1, .width = 1 }
                                                          : first_glyph(text, true);
}

static struct text as_much_as_fits(struct text text, int columns)
{
    size_t most = BYTES_A_COLUMN * ((size_t)columns + 1);

    return (struct text){ text.bytes, text.size < most ? text.size : most };
}

int painted_width(struct text text, int most)
{
    int width = 0;

    text = as_much_as_fits(text, most);
    for (struct glyph glyph; text.size && width <= most; text = text_after(text, glyph.size))
        width += (int)(glyph = painted_glyph(text)).width;
    return width;
}

static wchar_t in_ascii(wchar_t character)
{
    static const wchar_t drawn[] = L"─│╭╮╰╯├└┤▸▾◂…·×✓✗●○↵↑↓←→█▇▆▅▄▃▂▁▒▪■◆";
    static const char plain[] = "-|++++|`|>v<~.x+x*o$^v<>####==__%:=@";
    const wchar_t *found = wcschr(drawn, character);

    _Static_assert(COUNT_OF(drawn) == sizeof plain, "each has a stand-in");
    return character < 0x80 ? character : found ? plain[found - drawn] : L'?';
}

static void put_character(struct pen *pen, wchar_t character, int width)
{
    character = character == '\n' ? L'↵' : character == '\t' ? L' ' : character;
    if (is_ascii) {
        for (int i = 0; i < width; i++)
            mvaddch(pen->y, pen->x + i, (chtype)in_ascii(character));
    } else if (character != ZERO_WIDTH_JOINER &&
               character != EMOJI_SELECTOR) { /* terminals differ on their effect */
        mvaddnwstr(pen->y, pen->x, &character, 1);
    }
    pen->x += width;
}

void put_text(struct pen *pen, enum ink ink, struct text text)
{
    ink = pen->forced ? pen->forced : ink;
    attr_set(is_coloured ? inks[ink].with_colour : inks[ink].without, (short)(is_coloured ? ink : 0), NULL);
    text = as_much_as_fits(text, pen_room(pen));
    for (int start = pen->x; text.size;) {
        struct glyph glyph = painted_glyph(text);
        wchar_t character = 0;

        if ((int)glyph.width > pen_room(pen))
            break;
        for (const char *escape = glyph.escape; *escape; escape++)
            put_character(pen, *escape, 1);
        if (!glyph.escape[0] && (glyph.width || pen->x > start) && decode_character(text, &character))
            put_character(pen, character, (int)glyph.width);
        text = text_after(text, glyph.size);
    }
}

void put(struct pen *pen, enum ink ink, const char *text)
{
    put_text(pen, ink, text_of(text));
}

void put_format(struct pen *pen, enum ink ink, const char *format, ...)
{
    char text[SS_MESSAGE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(pen, ink, text);
}

void put_repeated(struct pen *pen, enum ink ink, const char *glyph, int count)
{
    while (count-- > 0 && pen_room(pen) > 0)
        put(pen, ink, glyph);
}

void put_cell(struct pen *pen, enum ink ink, struct text text, int width)
{
    struct pen cell = *pen;
    int room = clamp_int(abs(width), 0, pen_room(pen)), needed = painted_width(text, room);

    cell.end = pen->x += room;
    put_repeated(&cell, ink, " ", width < 0 ? room - needed : 0);
    cell.end -= needed > room && room > 0;
    put_text(&cell, ink, text);
    cell.end = pen->x;
    put(&cell, ink, needed > room ? "…" : "");
    put_repeated(&cell, ink, " ", room);
}

void paint_blank(struct rect rect)
{
    for (int row = 0; row < rect.height; row++) {
        struct pen pen = pen_at(rect, row);

        put_repeated(&pen, INK_PLAIN, " ", rect.width);
    }
}
