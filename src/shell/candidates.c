#include "shell/candidates.h"

#include <glob.h>
#include <sqlite3.h>
#include <string.h>

#include "shell/definition.h"
#include "shell/result.h"
#include "text/tokens.h"
#include "text/words.h"

enum {
    WORDS_MAX = 500
};

static bool is_printable(struct text text)
{
    for (struct glyph glyph; text.size; text = text_after(text, glyph.size))
        if ((glyph = first_glyph(text, true)).escape[0])
            return false;
    return true;
}

static bool fits(const struct search *search, const char *word)
{
    return strncasecmp(word, search->typed, strlen(search->typed)) == 0;
}

static void add(const struct search *search, const char *word)
{
    struct text_list *words = search->words;

    if (!word || words->count >= WORDS_MAX || text_list_failed(words) || !is_printable(text_of(word)))
        return;
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(text_list_at(words, i).bytes, word) == 0)
            return;
    text_list_add(words, text_of(word));
}

/* Takes `word` from sqlite3_mprintf. */
static void add_and_free(const struct search *search, char *word)
{
    add(search, word);
    sqlite3_free(word);
}

void offer_word(const struct search *search, const char *word)
{
    if (fits(search, word))
        add(search, word);
}

static void offer_name(const struct search *search, const char *name)
{
    if (!fits(search, name))
        return;

    sqlite3_str *quoted = sqlite3_str_new(NULL);

    if (search->quote)
        sqlite3_str_appendf(quoted, "\"%w\"", name);
    else
        append_name(quoted, name);
    add_and_free(search, sqlite3_str_finish(quoted));
}

/* The texts of a query's rows, or none. */
static struct text_list ask(const struct search *search, const char *sql, const char *first,
                            const char *second)
{
    const struct value parameters[] = { text_parameter(first), text_parameter(second) };
    struct text_list answer = { 0 };
    struct statement *statement = NULL;
    const struct value *row = NULL;

    if (!client_prepare(search->client, sql, strlen(sql), &statement, NULL) &&
        !statement_execute(statement, parameters, statement_info(statement)->parameter_count))
        while (!statement_next(statement, &row) && row)
            for (size_t i = 0; i < statement_info(statement)->column_count; i++)
                text_list_add(&answer, text_of(row[i].type == VALUE_TEXT ? row[i].bytes : ""));
    statement_close(statement);
    if (text_list_failed(&answer))
        text_list_free(&answer);
    return answer;
}

static void offer_each(const struct search *search, struct text_list answer,
                       void (*offer)(const struct search *, const char *))
{
    for (size_t i = 0; i < answer.count; i++)
        offer(search, text_list_at(&answer, i).bytes);
    text_list_free(&answer);
}

void offer_tables(const struct search *search, const char *schema)
{
    offer_each(search,
               ask(search,
                   "SELECT name FROM pragma_table_list WHERE ?1 IS NULL OR schema = ?1 COLLATE NOCASE"
                   " ORDER BY name GLOB 'sqlite_*' OR type = 'shadow', name COLLATE NOCASE",
                   schema, NULL),
               offer_name);
    if (!schema) {
        offer_name(search, "sqlshield_pages");
        offer_name(search, "sqlshield_sessions");
        offer_name(search, "sqlshield_stats");
        offer_name(search, "sqlshield_violations");
    }
}

static bool mentions(struct text sql, const char *name)
{
    for (struct sql_token token; (token = take_token(&sql)).kind != TOKEN_END;)
        if (token_is_name(token, name))
            return true;
    return false;
}

/* Table by table, so that a broken view hides only its own columns. */
bool offer_columns(const struct search *search, const struct text *sql)
{
    struct text_list tables = ask(search,
                                  "SELECT name, schema FROM pragma_table_list WHERE type != 'shadow'"
                                  " ORDER BY name GLOB 'sqlite_*', name COLLATE NOCASE",
                                  NULL, NULL);
    bool any = false;

    for (size_t i = 0; i < tables.count; i += 2) {
        const char *name = text_list_at(&tables, i).bytes, *schema = text_list_at(&tables, i + 1).bytes;

        if (sql ? !mentions(*sql, name) : starts_with(name, "sqlite_"))
            continue;
        offer_each(search, ask(search, "SELECT name FROM pragma_table_xinfo(?1, ?2)", name, schema),
                   offer_name);
        any = true;
    }
    text_list_free(&tables);
    return any;
}

void offer_functions(const struct search *search)
{
    offer_each(search,
               ask(search, "SELECT DISTINCT name || '(' FROM pragma_function_list ORDER BY 1", NULL, NULL),
               offer_word);
}

void offer_pragmas(const struct search *search)
{
    offer_word(search, "vme_mode");
    offer_word(search, "vme_purge");
    offer_word(search, "vme_warm_size");
    offer_each(search, ask(search, "SELECT name FROM pragma_pragma_list", NULL, NULL), offer_word);
}

/* The commonest first, since one Tab takes the first. */
void offer_keywords(const struct search *search)
{
    static const char *const common[] = { "SELECT", "FROM",   "WHERE",  "INSERT",   "INTO",
                                          "VALUES", "UPDATE", "DELETE", "CREATE",   "TABLE",
                                          "ORDER",  "GROUP",  "LIMIT",  "JOIN",     "PRAGMA",
                                          "BEGIN",  "COMMIT", "HAVING", "ROLLBACK", "EXPLAIN" };
    char keyword[32];

    for (size_t i = 0; i < COUNT_OF(common); i++)
        offer_word(search, common[i]);
    for (int i = 0; i < sqlite3_keyword_count(); i++) {
        const char *name = NULL;
        int size = 0;

        sqlite3_keyword_name(i, &name, &size);
        offer_word(search, sqlite3_snprintf(sizeof keyword, keyword, "%.*s", size, name));
    }
}

/* Those that encrypt come first, so that Tab alone never chooses less protection. */
void offer_vme_modes(const struct search *search, const char *quote)
{
    for (int encrypts = 1; encrypts >= 0; encrypts--)
        for (size_t i = VME_MODE_COUNT; i-- > 0;)
            if (vme_modes[i].encrypts == encrypts && fits(search, vme_modes[i].name))
                add_and_free(search, sqlite3_mprintf("%s%s%s", quote, vme_modes[i].name, quote));
}

/* A name with a space or a quote in it is quoted as a dot-command reads it. */
static void offer_file(const struct search *search, const char *path)
{
    bool plain = !strpbrk(path, WHITE_SPACE "\"'");
    sqlite3_str *word = sqlite3_str_new(NULL);

    sqlite3_str_appendall(word, plain ? "" : "\"");
    for (; *path; path++)
        sqlite3_str_appendf(word, !plain && strchr("\"\\", *path) ? "\\%c" : "%c", *path);
    sqlite3_str_appendall(word, plain ? "" : "\"");
    add_and_free(search, sqlite3_str_finish(word));
}

void offer_files(const struct search *search)
{
    char *pattern = strpbrk(search->typed, "*?[") ? NULL : sqlite3_mprintf("%s*", search->typed);
    glob_t files = { 0 };

    if (pattern && glob(pattern, GLOB_MARK | GLOB_NOESCAPE, NULL, &files) == 0)
        for (size_t i = 0; i < files.gl_pathc; i++)
            offer_file(search, files.gl_pathv[i]);
    globfree(&files);
    sqlite3_free(pattern);
}
