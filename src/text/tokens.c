#include "text/tokens.h"

#include <ctype.h>
#include <string.h>

#include <sqlite3.h>

#include "host/byte_order_mark.h"

static bool opens_with(struct text text, const char *opening)
{
    return text.size >= strlen(opening) && memcmp(text.bytes, opening, strlen(opening)) == 0;
}

static struct text after_comment(struct text text, const char *ending)
{
    const char *found = memmem(text.bytes + 2, text.size - 2, ending, strlen(ending));

    return text_after(text, found ? (size_t)(found - text.bytes) + strlen(ending) : text.size);
}

static struct text after_space(struct text text)
{
    for (;;) {
        if (text.size && isspace((unsigned char)text.bytes[0]))
            text = text_after(text, 1);
        else if (opens_with(text, BYTE_ORDER_MARK))
            text = text_after(text, strlen(BYTE_ORDER_MARK));
        else if (opens_with(text, "--"))
            text = after_comment(text, "\n");
        else if (opens_with(text, "/*"))
            text = after_comment(text, "*/");
        else
            return text;
    }
}

/* 0 if the quote is never closed. */
static size_t quoted_size(struct text text)
{
    int closer = text.bytes[0] == '[' ? ']' : text.bytes[0];

    for (size_t at = 1; at < text.size; at++) {
        const char *found = memchr(text.bytes + at, closer, text.size - at);

        if (!found)
            break;
        at = (size_t)(found - text.bytes) + 1;
        if (at == text.size || closer == ']' || text.bytes[at] != closer)
            return at;
    }
    return 0;
}

static size_t word_size(struct text text)
{
    size_t size = 0;

    for (; size < text.size; size++) {
        unsigned char byte = (unsigned char)text.bytes[size];

        if (byte < 0x80 && !isalnum(byte) && byte != '_' && byte != '$')
            break;
    }
    return size;
}

struct sql_token take_token(struct text *rest)
{
    struct text text = after_space(*rest);
    struct sql_token token = { TOKEN_WORD, { text.bytes, word_size(text) } };

    if (!text.size) {
        token.kind = TOKEN_END;
    } else if (text.bytes[0] && strchr("'\"`[", text.bytes[0])) {
        size_t size = quoted_size(text);

        token =
            (struct sql_token){ size ? TOKEN_QUOTED : TOKEN_MARK, { text.bytes, size ? size : text.size } };
    } else if (!token.text.size) {
        token = (struct sql_token){ TOKEN_MARK, { text.bytes, 1 } };
    }
    *rest = text_after(text, token.text.size);
    return token;
}

bool take_keyword(struct text *rest, const char *keyword)
{
    struct text after = *rest;

    if (!token_is_keyword(take_token(&after), keyword))
        return false;
    *rest = after;
    return true;
}

static struct text inside_quotes(struct sql_token token)
{
    return token.kind == TOKEN_QUOTED ? (struct text){ token.text.bytes + 1, token.text.size - 2 }
                                      : token.text;
}

bool token_starts_with(struct sql_token token, const char *prefix)
{
    struct text text = inside_quotes(token);

    return text.size >= strlen(prefix) && sqlite3_strnicmp(text.bytes, prefix, (int)strlen(prefix)) == 0;
}

bool token_is_name(struct sql_token token, const char *name)
{
    return inside_quotes(token).size == strlen(name) && token_starts_with(token, name);
}

bool token_is_keyword(struct sql_token token, const char *keyword)
{
    return token.kind != TOKEN_QUOTED && token_is_name(token, keyword);
}

bool token_is_string(struct sql_token token)
{
    return token.kind == TOKEN_QUOTED && token.text.bytes[0] == '\'';
}

char *token_value(struct sql_token token)
{
    struct text text = inside_quotes(token);
    bool doubles_quotes = token.kind == TOKEN_QUOTED && token.text.bytes[0] != '[';
    char *value = sqlite3_malloc64(text.size + 1), *end = value;

    if (!value)
        return NULL;
    for (size_t at = 0; at < text.size; at++) {
        *end++ = text.bytes[at];
        at += doubles_quotes && text.bytes[at] == token.text.bytes[0];
    }
    *end = '\0';
    return value;
}
