#include "client/shell_word.h"

#include <stdbool.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@=%"
#define QUOTED_QUOTE "'\\''"

static struct shell_word quote(const char *prefix, const char *text)
{
    struct shell_word word = { 0 };
    bool quoted = !*text || text[strspn(text, PLAIN_CHARACTERS)];
    char *end = word.text;

    if (quoted)
        *end++ = '\'';
    end = stpcpy(end, prefix);
    for (; *text && end + sizeof QUOTED_QUOTE < word.text + sizeof word.text; text++) {
        if (*text == '\'')
            end = mempcpy(end, QUOTED_QUOTE, strlen(QUOTED_QUOTE));
        else
            *end++ = *text;
    }
    if (quoted)
        *end = '\'';
    return word;
}

struct shell_word shell_word(const char *path)
{
    return quote(*path == '-' ? "./" : "", path); /* else it would be taken for an option */
}

struct shell_word shell_value(const char *value)
{
    return quote("", value);
}
