#include "import/module_call.h"

#include <ctype.h>
#include <string.h>

#include <sqlite3.h>

struct token {
    struct word word; /* empty, and not quoted, at the end */
    bool quoted;
};

bool word_is(struct word word, const char *text)
{
    return word.length == strlen(text) && sqlite3_strnicmp(word.start, text, (int)word.length) == 0;
}

static const char *past(const char *text, const char *ending)
{
    const char *found = strstr(text, ending);

    return found ? found + strlen(ending) : text + strlen(text);
}

static const char *skip_space(const char *next)
{
    for (;;) {
        if (isspace((unsigned char)*next))
            next++;
        else if (strncmp(next, "--", 2) == 0)
            next = past(next, "\n");
        else if (strncmp(next, "/*", 2) == 0)
            next = past(next + 2, "*/");
        else
            return next;
    }
}

static bool is_name_byte(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static struct token next_token(const char **cursor)
{
    const char *start = skip_space(*cursor), *end = start;

    if (*start && strchr("'\"`[", *start)) {
        int quote = *start == '[' ? ']' : *start;

        for (end = strchrnul(start + 1, quote); *end && quote != ']' && end[1] == quote;)
            end = strchrnul(end + 2, quote);
        *cursor = *end ? end + 1 : end;
        return (struct token){ { start + 1, (size_t)(end - start - 1) }, true };
    }
    while (is_name_byte((unsigned char)*end))
        end++;
    *cursor = end == start && *end ? end + 1 : end;
    return (struct token){ { start, (size_t)(*cursor - start) }, false };
}

static bool is_bare(struct token token, const char *text)
{
    return !token.quoted && word_is(token.word, text);
}

static struct word read_to_module(const char **cursor)
{
    while (**cursor && !is_bare(next_token(cursor), "using"))
        continue;
    return next_token(cursor).word;
}

struct word module_name(const char *sql)
{
    return read_to_module(&sql);
}

/* FTS5 takes any start of an option's name for the option, and `content` is the first that it tries with a c.
 */
static bool names_option(struct word word, const char *name)
{
    return word.length && word.length <= strlen(name) &&
           sqlite3_strnicmp(word.start, name, (int)word.length) == 0;
}

struct word module_option(const char *sql, const char *name)
{
    struct word previous = read_to_module(&sql);

    while (*sql) {
        struct token token = next_token(&sql);

        if (is_bare(token, "=") && names_option(previous, name)) {
            token = next_token(&sql);
            return is_bare(token, ",") || is_bare(token, ")") ? (struct word){ sql, 0 } : token.word;
        }
        previous = token.word;
    }
    return (struct word){ 0 };
}
