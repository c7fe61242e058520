/* run_sql.c (untrusted): the client gets one statement at a time, since it copies all the text it is given.
 */
#include "shell/run_sql.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "shell/commands.h"
#include "shell/dump.h"
#include "shell/mode.h"
#include "shell/parameters.h"
#include "shell/replacements.h"
#include "text/scanner.h"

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
        report_alert("Error: %s, %s%s", preparing ? "in prepare" : "stepping", error->message, code);
    else if (origin.kind == FROM_TERMINAL)
        report_alert("%s: %s%s", kind, error->message, code);
    else
        report_alert("%s near line %zu: %s%s", kind, origin.line, error->message, code);
}

static void report_replacement(const struct ss_error *error)
{
    const struct replacement *replacement = replacement_in_error(error->message);

    if (replacement)
        report("sqlshield has no %s: %s", replacement->name, replacement->advice);
}

/* SQL that cannot be explained, or whose explanation fails, is left to fail when it runs. */
static void print_explanation(struct shell *shell, const char *keywords, struct text sql,
                              result_printer *print)
{
    char *query = sqlite3_mprintf("%s %.*s", keywords, (int)sql.size, sql.bytes);
    struct result result;

    query_start(&result, shell, query, NULL, 0);
    print(&result);
    result_close(&result);
    sqlite3_free(query);
}

static void print_plans(struct shell *shell, struct text sql)
{
    sql = text_after(sql, strspn(sql.bytes, WHITE_SPACE ";"));
    print_explanation(shell, "EXPLAIN QUERY PLAN", sql, print_query_plan);
    if (shell->plans == PLANS_FULL)
        print_explanation(shell, "EXPLAIN", sql, print_program);
}

static bool leaves_line_open(const struct output *output)
{
    return output->mode->row_separator && !output->mode->aligns && !strchr(output->row_separator, '\n');
}

static void print_result(struct shell *shell, struct result *result)
{
    enum statement_kind kind = statement_info(result->statement)->kind;
    struct output *output = &shell->output;

    if (kind != STATEMENT_PLAIN && !shell->explains_as_rows) {
        (kind == STATEMENT_EXPLAIN ? print_program : print_query_plan)(result);
        return;
    }
    if (output->mode->print == print_excel && result->column_count)
        output_mark_encoding(output); /* without which Excel does not take the file for UTF-8 */
    output->mode->print(result);
    if (shell->interactive && output->terminal && result->row_count && leaves_line_open(output))
        output_literal(output, "\n"); /* or the prompt would be drawn over it */
    if (output->mode->aligns && result->row_count && result->column_count > output->columns_aligned)
        output->columns_aligned = result->column_count;
}

static ss_status run_statement(struct shell *shell, struct statement *statement, struct origin origin)
{
    const struct statement_info *info = statement_info(statement);
    struct bindings bindings = { 0 };
    struct result result;
    ss_status status = bindings_look_up(&bindings, shell, info);

    if (status == SS_OK)
        result_start(&result, shell, statement, bindings.values, bindings.values ? info->parameter_count : 0);
    bindings_free(&bindings);
    if (status != SS_OK) {
        statement_close(statement);
        return status;
    }
    print_result(shell, &result);
    if (result_close(&result) != SS_OK) {
        report_sql_error(&result.error, false, origin);
        report_replacement(&result.error);
        return result.status;
    }
    if (output_has_failed(shell))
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
    if (statement && shell->plans && statement_info(statement)->kind == STATEMENT_PLAIN)
        print_plans(shell, (struct text){ sql, *used });
    if (status == SS_OK)
        return statement ? run_statement(shell, statement, origin) : SS_OK;

    const struct ss_error *error = client_error(shell->client);

    report_sql_error(error, true, origin);
    if (error->offset >= 0 && (size_t)error->offset < size)
        report_position(sql, (size_t)error->offset);
    report_replacement(error);
    return status;
}

/* The same, once a dump's writes to the schema have become what defensive mode allows. */
static ss_status run_translated(struct shell *shell, const char *sql, size_t size, size_t *used,
                                struct origin origin)
{
    struct text text = { sql, size };
    ss_status status = translate_statement(&shell->dump_filter, shell->client, &text);
    size_t used_of_translation = 0;

    if (status == SS_OK && text.bytes == sql && text.size == size)
        return run_first(shell, sql, size, used, origin);
    *used = size;
    return status == SS_OK && text.size
               ? run_first(shell, text.bytes, text.size, &used_of_translation, origin)
               : status;
}

ss_status run_sql(struct shell *shell, char *sql, struct origin origin)
{
    struct scanner scanner = { 0 };
    ss_status status = SS_OK;

    for (size_t start = 0; status == SS_OK && sql[start];) {
        size_t used = 0;

        if (start >= scanner.position)
            scan_statement(&scanner, sql);
        translate_parameter_table(shell, sql + start, scanner.position - start);
        status = run_translated(shell, sql + start, scanner.position - start, &used, origin);
        start = used ? start + used : scanner.position;
        start += strspn(sql + start, WHITE_SPACE);
    }
    return status;
}
