#include "text/module_call.h"

#include <string.h>

#include <sqlite3.h>

#include "text/tokens.h"

bool word_is(struct word word, const char *text)
{
    return word.length == strlen(text) && sqlite3_strnicmp(word.start, text, (int)word.length) == 0;
}

static struct word take_word(struct text *rest)
{
    struct sql_token token = take_token(rest);
    size_t quote = token.kind == TOKEN_QUOTED;

    return (struct word){ token.text.bytes + quote, token.text.size - 2 * quote };
}

static struct word take_module(struct text *rest)
{
    while (rest->size && !token_is_keyword(take_token(rest), "using"))
        continue;
    return take_word(rest);
}

struct word module_name(const char *sql)
{
    struct text rest = text_of(sql);

    return take_module(&rest);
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
    struct text rest = text_of(sql);

    for (struct word word = take_module(&rest); rest.size; word = take_word(&rest)) {
        if (!names_option(word, name) || !take_keyword(&rest, "="))
            continue;
        if (take_keyword(&rest, ",") || take_keyword(&rest, ")"))
            return (struct word){ rest.bytes, 0 };
        return take_word(&rest);
    }
    return (struct word){ 0 };
}
