/* scanner.c (untrusted): sqlite3_complete decides whether a semicolon ends a statement, but reads the
 * statement from its start each time. So it is asked only about what may be a trigger, at the first semicolon
 * and at those that follow END. */
#include "text/scanner.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>

#include "host/byte_order_mark.h"
#include "text/tokens.h"

/* Skips to the end of the open quote or comment, or of the text. */
static void skip_enclosed(struct scanner *scanner, const char *sql)
{
    const char closer[] = { scanner->closer, scanner->closer == '*' ? '/' : '\0', '\0' };
    const char *rest = sql + scanner->position;
    const char *end = strchrnul(rest, closer[0]);

    while (*end && closer[1] && end[1] != closer[1])
        end = strchrnul(end + 1, closer[0]);
    if (*end) {
        scanner->closer = 0;
        end += strlen(closer);
    }
    scanner->position += (size_t)(end - rest);
}

/* It starts with CREATE or EXPLAIN. */
static bool may_be_trigger(const char *statement)
{
    return strchr("CcEe", statement[0]);
}

static bool is_procedure(struct text statement)
{
    if (!take_keyword(&statement, "CREATE") ||
        (take_keyword(&statement, "OR") && !take_keyword(&statement, "REPLACE")))
        return false;
    return take_keyword(&statement, "PROCEDURE");
}

static bool ends_statement(struct scanner *scanner, char *sql)
{
    bool after_end = scanner->clause_size == 3 && strncasecmp(scanner->clause, "END", 3) == 0;
    const char *statement = sql + scanner->statement_start;
    char following = sql[scanner->position];

    scanner->clause_size = 0;
    if (!scanner->in_statement || (scanner->in_body && !after_end))
        return false;
    sql[scanner->position] = '\0';
    if (is_procedure((struct text){ statement, scanner->position - scanner->statement_start }))
        scanner->in_body = !scanner->in_body;
    else
        scanner->in_body = may_be_trigger(statement) && !sqlite3_complete(statement);
    sql[scanner->position] = following;
    scanner->in_statement = scanner->in_body;
    return !scanner->in_statement;
}

static void take_character(struct scanner *scanner, char character)
{
    if (!scanner->in_statement)
        scanner->statement_start = scanner->position - 1;
    scanner->in_statement = true;
    if (scanner->clause_size < sizeof scanner->clause)
        scanner->clause[scanner->clause_size] = character;
    scanner->clause_size++;
    if (character == '\'' || character == '"' || character == '`')
        scanner->closer = character;
    else if (character == '[')
        scanner->closer = ']';
}

/* Once a clause is longer than END, only quotes, comments and semicolons matter. */
static void skip_words(struct scanner *scanner, const char *sql)
{
    if (!scanner->closer && scanner->clause_size > sizeof scanner->clause)
        scanner->position += strcspn(sql + scanner->position, ";-/'\"`[");
}

/* Takes one character, or the opening of a comment. True at the end of a statement. */
static bool scan_plain(struct scanner *scanner, char *sql)
{
    const char *next = sql + scanner->position++;

    if (next[0] == ';')
        return ends_statement(scanner, sql);
    if (next[0] == '-' && next[1] == '-') {
        scanner->position = (size_t)(strchrnul(next, '\n') - sql);
    } else if (next[0] == '/' && next[1] == '*') {
        scanner->position++;
        scanner->closer = '*';
    } else if (!scanner->in_statement && strncmp(next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        scanner->position +=
            strlen(BYTE_ORDER_MARK) - 1; /* space to the parser, a letter to sqlite3_complete */
    } else if (!isspace((unsigned char)next[0])) {
        take_character(scanner, next[0]);
    }
    return false;
}

bool scan_statement(struct scanner *scanner, char *sql)
{
    while (sql[scanner->position]) {
        if (scanner->closer)
            skip_enclosed(scanner, sql);
        else if (scan_plain(scanner, sql))
            return true;
        skip_words(scanner, sql);
    }
    return false;
}

bool scanner_at_rest(const struct scanner *scanner)
{
    return !scanner->in_statement && !scanner->closer;
}

bool sql_is_complete(const char *sql)
{
    struct scanner scanner = { 0 };
    char *copy = sqlite3_mprintf("%s", sql);
    bool has_statement = false;

    while (copy && scan_statement(&scanner, copy))
        has_statement = true;
    sqlite3_free(copy);
    return has_statement && scanner_at_rest(&scanner);
}
