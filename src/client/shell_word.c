#include "client/shell_word.h"

#include <stdbool.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:@=%"
#define QUOTED_QUOTE "'\\''"

struct shell_word shell_word(const char *path)
{
    struct shell_word word = { 0 };
    bool quoted = !*path || path[strspn(path, PLAIN_CHARACTERS)];
    char *end = word.text;

    if (quoted)
        *end++ = '\'';
    if (*path == '-') /* else it would be taken for an option */
        end = stpcpy(end, "./");
    for (; *path && end + sizeof QUOTED_QUOTE < word.text + sizeof word.text; path++) {
        if (*path == '\'')
            end = mempcpy(end, QUOTED_QUOTE, strlen(QUOTED_QUOTE));
        else
            *end++ = *path;
    }
    if (quoted)
        *end = '\'';
    return word;
}
