/* words.c (untrusted): quoting follows sqlite3. A quote counts only at the start of a word, and one that is
 * never closed runs to the end of the line. */
#include "text/words.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to `most` digits at `*next` and moves past them. */
static char take_code(char **next, int base, size_t most)
{
    size_t size = strspn(*next, base == 8 ? "01234567" : "0123456789abcdefABCDEF");
    char digits[4] = "";

    size = size < most ? size : most;
    memcpy(digits, *next, size);
    *next += size;
    return (char)strtol(digits, NULL, base);
}

/* `*next` is what follows a backslash. */
static char take_escape(char **next)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";

    if (**next >= '0' && **next <= '7')
        return take_code(next, 8, 3);

    char letter = *(*next)++;
    const char *known = strchr(letters, letter);

    if (letter == 'x')
        return take_code(next, 16, 2);
    return (char)(known ? controls[known - letters] : letter);
}

/* Ends the word that starts at `*next`, and moves past it. */
static char *take_word(char **next)
{
    char quote = (char)(**next == '"' || **next == '\'' ? *(*next)++ : '\0');
    char *word = *next;
    char *end = word;

    while (**next) {
        char character = *(*next)++;

        if (quote ? character == quote : isspace((unsigned char)character))
            break;
        if (character == '\\' && quote == '"' && **next)
            character = take_escape(next);
        *end++ = character;
    }
    *end = '\0';
    return word;
}

char **split_words(char *line, size_t *count)
{
    /* Every word but the last takes two bytes or more. */
    char **words = (char **)calloc(strlen(line) / 2 + 2, sizeof *words);

    *count = 0;
    while (words && *(line += strspn(line, WHITE_SPACE)))
        words[(*count)++] = take_word(&line);
    return words;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *without_punctuation(char *word)
{
    size_t size = strlen(word);

    if (size && strchr(",;", word[size - 1]))
        word[size - 1] = '\0';
    return word;
}

bool replace_text(char **text, const char *with)
{
    char *copy = with ? strdup(with) : NULL;

    if (with && !copy)
        return false;
    free(*text);
    *text = copy;
    return true;
}

bool is_option(const char *word, const char *name)
{
    return word[0] == '-' && strcmp(word + (word[1] == '-' ? 2 : 1), name) == 0;
}

bool parse_count(const char *word, size_t *count)
{
    char *end = NULL;

    if (!word || !isdigit((unsigned char)word[0]))
        return false;
    errno = 0;

    unsigned long number = strtoul(word, &end, 10);

    if (*end || errno)
        return false;
    *count = number;
    return true;
}

bool parse_switch(const char *word, bool *on)
{
    size_t number = 0;

    if (!word)
        return false;
    if (strcasecmp(word, "on") == 0 || strcasecmp(word, "yes") == 0)
        number = 1;
    else if (strcasecmp(word, "off") != 0 && strcasecmp(word, "no") != 0 && !parse_count(word, &number))
        return false;
    *on = number != 0;
    return true;
}
