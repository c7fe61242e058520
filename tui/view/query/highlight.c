/* highlight.c (untrusted): colours SQL. What lies between tokens is space or comments. */
#include <ctype.h>
#include <sqlite3.h>

#include "text/tokens.h"
#include "tui/view/query/panes.h"

static enum ink ink_of(struct sql_token token, struct text rest)
{
    if (token.kind == TOKEN_END)
        return INK_PLAIN;
    if (token.text.bytes[0] == '\'')
        return INK_GOOD;
    if (token.kind != TOKEN_WORD)
        return INK_PLAIN;
    if (isdigit((unsigned char)token.text.bytes[0]))
        return INK_NUMBER;
    if (sqlite3_keyword_check(token.text.bytes, (int)token.text.size))
        return INK_KEYWORD;
    return rest.size && rest.bytes[0] == '(' ? INK_WARNING : INK_PLAIN;
}

static void advance_to(struct highlighter *highlighter, const char *place)
{
    while (highlighter->rest.bytes <= place && highlighter->rest.size) {
        struct sql_token token = take_token(&highlighter->rest);

        highlighter->token = token.kind == TOKEN_END ? highlighter->rest : token.text;
        highlighter->ink = ink_of(token, highlighter->rest);
    }
}

void put_highlighted(struct pen *pen, struct highlighter *highlighter, struct text line)
{
    while (line.size) {
        advance_to(highlighter, line.bytes);

        bool is_before = line.bytes < highlighter->token.bytes;
        size_t size =
            (size_t)(highlighter->token.bytes - line.bytes) + (is_before ? 0 : highlighter->token.size);

        size = size && size < line.size ? size : line.size;
        put_text(pen, is_before ? INK_FAINT : highlighter->ink, (struct text){ line.bytes, size });
        line = text_after(line, size);
    }
}
