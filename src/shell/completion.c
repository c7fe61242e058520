/* completion.c (untrusted): tells from what stands before a word which kinds of candidate fit there. */
#include "shell/completion.h"

#include <ctype.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "shell/candidates.h"
#include "shell/commands.h"
#include "shell/mode.h"
#include "text/tokens.h"

#define SQL_QUOTES "\"'`["
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

/* What a command's help spells out: its options, or else the choices of its synopsis. */
static void offer_help_words(const struct search *search, const char *help, bool options)
{
    char word[32];

    for (size_t size = 0; help && *(help += strcspn(help, WORD_CHARACTERS)); help += size) {
        size = strspn(help, WORD_CHARACTERS);
        if (options ? starts_with(help, "--") && size > 2 : help[0] != '-')
            offer_word(search, sqlite3_snprintf(sizeof word, word, "%.*s", (int)size, help));
    }
}

static void offer_commands(const struct search *search)
{
    for (const struct dot_command *command = dot_commands; command->name; command++)
        offer_word(search, command->name);
}

static void offer_operands(const struct search *search, enum operand operand, size_t position)
{
    if (operand == OPERAND_COMMAND)
        offer_commands(search);
    else if (operand == OPERAND_FILE || (operand == OPERAND_FILE_THEN_TABLE && position == 0))
        offer_files(search);
    else if (operand == OPERAND_VME_MODE && position == 0)
        offer_vme_modes(search, "");
    else if (operand == OPERAND_MODE && position == 0)
        for (size_t i = 0; mode_at(i); i++)
            offer_word(search, mode_at(i)->name);
    else if (operand != OPERAND_NONE && operand != OPERAND_VME_MODE)
        offer_tables(search, NULL);
}

/* `words` are those before the one being typed. */
static void complete_argument(const struct search *search, char **words)
{
    const struct dot_command *command = find_dot_command(words[0], 1);
    size_t position = 0;

    if (!command)
        return;
    for (words++; *words; words++)
        position += **words != '-' && !isdigit((unsigned char)**words);
    if (search->typed[0] == '-' && command->operand != OPERAND_VME_MODE) {
        offer_help_words(search, command->synopsis, true);
        offer_help_words(search, command->details, true);
        return;
    }
    offer_operands(search, command->operand, position);
    if (position == 0)
        offer_help_words(search, command->synopsis, false);
}

/* Where the last word starts: after the last space outside quotes. */
static size_t last_argument(const char *line)
{
    size_t start = 1;
    char quote = 0;

    for (size_t i = 1; line[i]; i++) {
        if (i == start && strchr("\"'", line[i]))
            quote = line[i];
        else if (line[i] == quote)
            quote = 0;
        else if (!quote && isspace((unsigned char)line[i]))
            start = i + 1;
    }
    return start;
}

static void begin_word(struct search *search, const char *word, const char *quotes)
{
    search->quote = (char)(*word && strchr(quotes, *word) ? *word : 0);
    search->typed = word + (search->quote != 0);
}

static size_t complete_command(struct search *search, const char *line)
{
    size_t start = last_argument(line), count = 0;
    char *before = strndup(line + 1, start - 1);
    char **words = before ? split_words(before, &count) : NULL;

    begin_word(search, line + start, "\"'");
    if (count)
        complete_argument(search, words);
    else
        offer_commands(search);
    free((void *)words);
    free(before);
    return start;
}

/* The last statement of a text. */
struct context {
    struct text statement;
    struct sql_token before[2]; /* the nearest first */
    size_t start;               /* of the word at the end, which may be empty */
};

static struct context read_context(const char *sql)
{
    struct text rest = text_of(sql);
    struct context context = { .statement = rest, .start = rest.size };

    for (struct sql_token token; (token = take_token(&rest)).kind != TOKEN_END;) {
        if (!rest.size && (token.kind != TOKEN_MARK || strchr(SQL_QUOTES, token.text.bytes[0]))) {
            context.start = (size_t)(token.text.bytes - sql);
            break;
        }
        context.before[1] = context.before[0];
        context.before[0] = token;
        if (token_is_keyword(token, ";"))
            context.statement = rest;
    }
    return context;
}

static bool precedes_table(struct sql_token token)
{
    static const char *const keywords[] = { "FROM", "JOIN", "INTO", "UPDATE", "TABLE", "REFERENCES" };

    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (token_is_keyword(token, keywords[i]))
            return true;
    return false;
}

static void offer_columns_in_reach(const struct search *search, const struct context *context)
{
    if (!offer_columns(search, &context->statement))
        offer_columns(search, NULL);
}

/* A qualifier is a table, a schema, or else an alias of something in the statement. */
static void complete_qualified(const struct search *search, const struct context *context)
{
    char *qualifier = token_value(context->before[1]);

    if (qualifier && !offer_columns(search, &context->before[1].text)) {
        offer_tables(search, qualifier);
        if (!search->words->count)
            offer_columns_in_reach(search, context);
    }
    sqlite3_free(qualifier);
}

static void complete_anything(const struct search *search, const struct context *context)
{
    struct text statement = context->statement;
    bool opens = take_token(&statement).kind == TOKEN_END || !statement.size;

    if (!opens) {
        offer_columns_in_reach(search, context);
        offer_tables(search, NULL);
    }
    if (!search->quote)
        offer_keywords(search);
    if (!search->quote && !opens)
        offer_functions(search);
}

static size_t complete_sql(struct search *search, const char *sql)
{
    const struct context context = read_context(sql);
    const struct sql_token *before = context.before;

    begin_word(search, sql + context.start, SQL_QUOTES);
    if (token_is_keyword(before[1], "vme_mode") &&
        (token_is_keyword(before[0], "=") || token_is_keyword(before[0], "(")))
        offer_vme_modes(search, "'");
    else if (search->quote == '\'') /* data */
        return context.start;
    else if (token_is_keyword(before[0], "PRAGMA"))
        offer_pragmas(search);
    else if (token_is_keyword(before[0], ".") && before[1].kind != TOKEN_END)
        complete_qualified(search, &context);
    else if (precedes_table(before[0]))
        offer_tables(search, NULL);
    else if (search->typed[0] || search->quote)
        complete_anything(search, &context);
    return context.start;
}

void find_completions(struct client *client, const char *text, struct completions *found)
{
    struct search search = { .client = client, .words = &found->words };

    *found = (struct completions){ 0 };
    found->start = text[0] == '.' ? complete_command(&search, text) : complete_sql(&search, text);
    if (text_list_failed(&found->words))
        text_list_free(&found->words);
}
