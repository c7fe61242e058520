#include "proxy/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <sqlite3.h>

static struct text take_word(const char **words)
{
    struct text word = { *words, (size_t)(strchrnul(*words, ' ') - *words) };

    *words += word.size + (word.bytes[word.size] == ' ');
    return word;
}

static bool is_word(struct sql_token token, struct text word)
{
    return token.kind != TOKEN_QUOTED && token.text.size == word.size &&
           strncasecmp(token.text.bytes, word.bytes, word.size) == 0;
}

bool pg_is_one_of(struct sql_token token, const char *words)
{
    while (*words)
        if (is_word(token, take_word(&words)))
            return true;
    return false;
}

struct sql_token pg_peek(struct text rest)
{
    return take_token(&rest);
}

bool pg_take_one_of(struct text *rest, const char *words)
{
    return pg_is_one_of(pg_peek(*rest), words) && take_token(rest).kind != TOKEN_END;
}

bool pg_take_phrase(struct text *rest, const char *words)
{
    struct text after = *rest;

    while (*words)
        if (!is_word(take_token(&after), take_word(&words)))
            return false;
    *rest = after;
    return true;
}

struct sql_token pg_take_outer(struct text *rest)
{
    struct sql_token first = take_token(rest);

    for (size_t depth = token_is_keyword(first, "("); depth && rest->size;) {
        struct sql_token token = take_token(rest);

        if (token.kind == TOKEN_MARK)
            depth = depth + (token.text.bytes[0] == '(') - (token.text.bytes[0] == ')');
    }
    return first;
}

bool pg_skip_to(struct text *rest, const char *words)
{
    for (struct text after = *rest; rest->size; *rest = after)
        if (pg_is_one_of(pg_take_outer(&after), words))
            return true;
    return false;
}

bool pg_is_at_end(struct text rest)
{
    while (take_keyword(&rest, ";"))
        ;
    return take_token(&rest).kind == TOKEN_END;
}

bool pg_copy_name(struct sql_token token, char *name, size_t capacity)
{
    char *value = token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED ? token_value(token) : NULL;
    bool fits = value && (size_t)snprintf(name, capacity, "%s", value) < capacity;

    for (char *letter = name; fits && token.kind == TOKEN_WORD && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    sqlite3_free(value);
    return fits;
}
