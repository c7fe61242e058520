/* run_sql.c (untrusted): the client gets one statement at a time, since it copies all the text it is given.
 */
#include "shell/run_sql.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "shell/commands.h"
#include "shell/mode.h"
#include "shell/scanner.h"

enum {
    EXCERPT_SIZE = 78,
    EXCERPT_LEAD = 50,   /* bytes before the fault, at most */
    LABEL_LEFT_FROM = 25 /* the column from which the label stands left of the caret */
};

/* Shows the SQL around `offset` on one line, and a caret under that byte. */
static void report_position(const char *sql, size_t offset)
{
    static const char left_label[] = "error here ---^";
    size_t start = offset > EXCERPT_LEAD ? offset - EXCERPT_LEAD : 0;
    char excerpt[EXCERPT_SIZE + 1];

    while (start && start < offset && is_continuation_byte(sql[start]))
        start++;

    size_t size = strnlen(sql + start, EXCERPT_SIZE);

    while (size > offset - start && is_continuation_byte(sql[start + size]))
        size--;
    for (size_t i = 0; i < size; i++)
        excerpt[i] = (char)(isspace((unsigned char)sql[start + i]) ? ' ' : sql[start + i]);

    struct text lead = { excerpt, offset - start };
    int column = (int)(isatty(STDERR_FILENO) ? display_width(lead, true) : lead.size);

    report("  %.*s", (int)size, excerpt);
    if (column < LABEL_LEFT_FROM)
        report("  %*s^--- error here", column, "");
    else
        report("  %*s", column + 1, left_label);
}

static void report_sql_error(const struct ss_error *error, bool preparing, struct origin origin)
{
    const char *kind = preparing ? "Parse error" : "Runtime error";
    int primary_code = error->sqlite_code & 0xff;
    char code[sizeof " (255)"] = "";

    if (primary_code > SQLITE_ERROR)
        snprintf(code, sizeof code, " (%d)", primary_code);
    if (origin.kind == FROM_ARGUMENT)
        report("Error: %s, %s%s", preparing ? "in prepare" : "stepping", error->message, code);
    else if (origin.kind == FROM_TERMINAL)
        report("%s: %s%s", kind, error->message, code);
    else
        report("%s near line %zu: %s%s", kind, origin.line, error->message, code);
}

static ss_status run_statement(struct shell *shell, struct statement *statement, struct origin origin)
{
    enum statement_kind kind = statement_info(statement)->kind;
    struct result result;

    result_start(&result, shell, statement, NULL, 0);
    if (kind == STATEMENT_EXPLAIN)
        print_program(&result);
    else if (kind == STATEMENT_QUERY_PLAN)
        print_query_plan(&result);
    else
        shell->output.mode->print(&result);
    if (result_close(&result) != SS_OK) {
        report_sql_error(&result.error, false, origin);
        return result.status;
    }
    if (ferror(shell->output.file))
        return SS_HOST; /* shell_settle reports it */
    return shell->stats ? print_stats(shell) : SS_OK;
}

/* Runs the first statement in `size` bytes of `sql`, and stores how many bytes it took. */
static ss_status run_first(struct shell *shell, const char *sql, size_t size, size_t *used,
                           struct origin origin)
{
    struct statement *statement = NULL;
    ss_status status = client_prepare(shell->client, sql, size, &statement, used);

    report_notice(shell->client);
    if (status == SS_OK)
        return statement ? run_statement(shell, statement, origin) : SS_OK;

    const struct ss_error *error = client_error(shell->client);

    report_sql_error(error, true, origin);
    if (error->offset >= 0 && (size_t)error->offset < size)
        report_position(sql, (size_t)error->offset);
    return status;
}

ss_status run_sql(struct shell *shell, char *sql, struct origin origin)
{
    struct scanner scanner = { 0 };
    ss_status status = SS_OK;

    for (size_t start = 0; status == SS_OK && sql[start];) {
        size_t used = 0;

        if (start >= scanner.position)
            scan_statement(&scanner, sql);
        status = run_first(shell, sql + start, scanner.position - start, &used, origin);
        start = used ? start + used : scanner.position;
        start += strspn(sql + start, WHITE_SPACE);
    }
    return status;
}
