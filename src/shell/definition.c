/* definition.c (untrusted): quoting of names, the closing semicolon, and the layout of .schema --indent. */
#include "shell/definition.h"

#include <ctype.h>
#include <string.h>

#include "text/words.h"

enum {
    LONG_STATEMENT = 79
};

void append_name(sqlite3_str *sql, const char *name)
{
    size_t size = 0;

    while (isalnum((unsigned char)name[size]) || name[size] == '_')
        size++;

    bool plain =
        size && !name[size] && !isdigit((unsigned char)name[0]) && !sqlite3_keyword_check(name, (int)size);

    sqlite3_str_appendf(sql, plain ? "%s" : "\"%w\"", name);
}

/* Where a walk over SQL stands: inside a quote or line comment, and inside how many parentheses. */
struct nesting {
    char closer;
    int depth;
};

static void step_over(struct nesting *nesting, const char *next)
{
    if (nesting->closer) {
        if (*next == nesting->closer)
            nesting->closer = '\0';
    } else if (strchr("'\"`", *next)) {
        nesting->closer = *next;
    } else if (*next == '[') {
        nesting->closer = ']';
    } else if (starts_with(next, "--")) {
        nesting->closer = '\n';
    } else {
        nesting->depth += (*next == '(') - (*next == ')');
    }
}

/* Shortens each run of space to its first character, and drops it next to parentheses. Quoted text is data,
 * and stays as it is. */
static void squeeze_space(char *sql)
{
    struct nesting nesting = { 0 };
    char *end = sql;

    for (const char *next = sql; *next;) {
        size_t run = nesting.closer && nesting.closer != '\n' ? 0 : strspn(next, WHITE_SPACE);
        bool ends_comment = nesting.closer == '\n' && memchr(next, '\n', run);
        bool by_parenthesis = end == sql || end[-1] == '(' || strchr("()", next[run]);

        if (!run) {
            step_over(&nesting, next);
            *end++ = *next++;
            continue;
        }
        if (ends_comment)
            nesting.closer = '\0';
        if (ends_comment || !by_parenthesis)
            *end++ = (char)(ends_comment || *next == '\r' ? '\n' : *next);
        next += run;
    }
    *end = '\0';
}

/* A comma keeps a comment that follows it on its line. */
static bool breaks_line(const char *next)
{
    const char *following = next + 1 + strspn(next + 1, " \t\v\f\r");

    if (*next == ',')
        return *following && *following != '\n' && !starts_with(following, "--");
    return *next == '(' || *next == '\n';
}

static void append_broken(sqlite3_str *lines, const char *sql)
{
    struct nesting nesting = { 0 };

    for (const char *next = sql; *next; next++) {
        int depth_before = nesting.depth;

        step_over(&nesting, next);

        bool breaks = nesting.depth == 1 && !nesting.closer && breaks_line(next);

        if (depth_before == 1 && nesting.depth == 0)
            sqlite3_str_appendchar(lines, 1, '\n');
        if (!breaks || *next != '\n')
            sqlite3_str_appendchar(lines, 1, *next);
        if (breaks) {
            sqlite3_str_appendall(lines, "\n  ");
            next += strspn(next + 1, WHITE_SPACE);
        }
    }
}

/* For sqlite3_free. */
static char *indented(const char *sql)
{
    char *squeezed = sqlite3_mprintf("%s", sql);

    if (squeezed)
        squeeze_space(squeezed);
    if (!squeezed || strlen(squeezed) < LONG_STATEMENT)
        return squeezed;

    sqlite3_str *lines = sqlite3_str_new(NULL);

    append_broken(lines, squeezed);
    sqlite3_free(squeezed);
    return sqlite3_str_finish(lines);
}

/* A stored statement can end inside a comment, which would swallow the semicolon. For sqlite3_free. */
static char *terminated(const char *sql)
{
    static const char *const endings[] = { ";", "*/;", "\n;" };

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *statement = sqlite3_mprintf("%s%s", sql, endings[i]);

        if (!statement || sqlite3_complete(statement))
            return statement;
        sqlite3_free(statement);
    }
    return sqlite3_mprintf("%s;", sql);
}

/* Virtual tables create their own tables under quoted names, so those may exist already when this is run. */
static void print_statement(const struct output *output, const char *statement)
{
    static const char create_table[] = "CREATE TABLE ";

    if (sqlite3_strglob("CREATE TABLE ['\"]*", statement) == 0) {
        output_literal(output, "CREATE TABLE IF NOT EXISTS ");
        statement += strlen(create_table);
    }
    output_data(output, text_of(statement));
    output_literal(output, "\n");
}

ss_status print_definition(const struct output *output, const char *sql, bool indent)
{
    bool lay_out = indent && !starts_with(sql, "CREATE VIEW") && !starts_with(sql, "CREATE TRIGGER");
    char *body = lay_out ? indented(sql) : sqlite3_mprintf("%s", sql);
    char *statement = body ? terminated(body) : NULL;
    ss_status status = statement ? SS_OK : report_no_memory();

    if (statement)
        print_statement(output, statement);
    sqlite3_free(statement);
    sqlite3_free(body);
    return status;
}
