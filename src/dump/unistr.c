#include "dump/unistr.h"

#include <ctype.h>
#include <string.h>

#include "text/exact_literal.h"
#include "text/tokens.h"

enum {
    CODE_POINT_MAX = 0x10ffff
};

static void write_utf8(struct writer *out, uint32_t code)
{
    static const uint8_t leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    write_u8(out, (uint8_t)(leads[following] | code >> 6 * following));
    while (following--)
        write_u8(out, (uint8_t)(0x80 | (code >> 6 * following & 0x3f)));
}

/* Reads what follows a backslash: another, or XXXX, uXXXX, +XXXXXX or UXXXXXXXX. `rest` ends with a quote,
 * which stops any escape. */
static bool take_escape(struct text *rest, uint32_t *code)
{
    char form = rest->bytes[0];
    size_t digits = form == '\\' ? 0 : form == 'U' ? 8 : form == '+' ? 6 : 4;

    *code = digits ? 0 : '\\';
    *rest = text_after(*rest, form && strchr("\\uU+", form));
    for (; digits; digits--, *rest = text_after(*rest, 1)) {
        int digit = tolower((unsigned char)rest->bytes[0]);

        if (!isxdigit(digit))
            return false;
        *code = *code << 4 | (uint32_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return *code <= CODE_POINT_MAX;
}

static bool write_unescaped(struct writer *out, struct text quoted)
{
    write_u8(out, '(');
    for (const char *backslash; (backslash = memchr(quoted.bytes, '\\', quoted.size));) {
        size_t plain = (size_t)(backslash - quoted.bytes);
        uint32_t code = 0;

        write_bytes(out, quoted.bytes, plain);
        quoted = text_after(quoted, plain + 1);
        if (!take_escape(&quoted, &code))
            return false;
        if (code == '\0' || code == '\'')
            write_sql(out, code ? "''" : "'||char(0)||'");
        else
            write_utf8(out, code);
    }
    write_bytes(out, quoted.bytes, quoted.size);
    write_u8(out, ')');
    return true;
}

bool expand_unistr(struct text sql, struct writer *expanded)
{
    const char *copied = sql.bytes;
    struct text rest = sql;

    if (!memmem(sql.bytes, sql.size, "unistr('", strlen("unistr('")))
        return false;
    writer_rewind(expanded, 0);
    for (struct sql_token token; (token = take_token(&rest)).kind != TOKEN_END;) {
        if (!token_is_keyword(token, "unistr") || !take_keyword(&rest, "("))
            continue;

        struct sql_token argument = take_token(&rest);

        if (!token_is_string(argument) || !take_keyword(&rest, ")"))
            continue;
        write_bytes(expanded, copied, (size_t)(token.text.bytes - copied));
        if (!write_unescaped(expanded, argument.text))
            return false;
        copied = rest.bytes;
    }
    write_bytes(expanded, copied, (size_t)(rest.bytes - copied));
    return copied != sql.bytes;
}
