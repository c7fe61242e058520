/* result.c (untrusted): every row that the shell reads passes through here. */
#include "shell/result.h"

#include <sqlite3.h>
#include <string.h>

#include "console/interrupt.h"

static void result_init(struct result *result, struct shell *shell)
{
    *result = (struct result){ .client = shell->client, .output = &shell->output };
}

static void take_status(struct result *result, ss_status status)
{
    result->status = status;
    if (status != SS_OK)
        result->error = *client_error(result->client);
    report_notice(result->client);
}

/* The client forgets a cancellation between two statements, and none reaches rows that it already holds. */
static bool may_go_on(struct result *result)
{
    if (result->status == SS_OK && interrupt_pending()) {
        result->status = ss_fail(&result->error, SS_CANCELLED, "interrupted");
        result->error.sqlite_code = SQLITE_INTERRUPT;
    }
    return result->status == SS_OK;
}

void result_start(struct result *result, struct shell *shell, struct statement *statement,
                  const struct value *parameters, size_t count)
{
    result_init(result, shell);
    result->statement = statement;
    if (!may_go_on(result))
        return;
    take_status(result, statement_execute(statement, parameters, count));
    result->columns = statement_info(statement)->columns;
    result->column_count = statement_info(statement)->column_count;
}

const struct value *result_next(struct result *result)
{
    const struct value *row = NULL;

    if (!may_go_on(result) || ferror_unlocked(result->output->file))
        return NULL;
    if (result->next_row)
        row = result->next_row(result);
    else
        take_status(result, statement_next(result->statement, &row));
    if (result->status != SS_OK || !row)
        return NULL;
    result->row_count++;
    return row;
}

bool result_wants_header(const struct result *result)
{
    return result->row_count == 1 && result->output->headers;
}

void result_out_of_memory(struct result *result)
{
    result->status = ss_fail(&result->error, SS_NOMEM, "the shell is out of memory");
}

bool result_collect(struct result *result, struct text_list *cells)
{
    struct number_text scratch;

    for (const struct value *row; (row = result_next(result));) {
        for (size_t i = 0; i < result->column_count; i++)
            text_list_add(cells, value_text(result->output, &row[i], &scratch));
        if (text_list_failed(cells))
            result_out_of_memory(result);
    }
    return result->status == SS_OK && result->row_count > 0;
}

ss_status result_close(struct result *result)
{
    statement_close(result->statement);
    result->statement = NULL;
    return result->status;
}

void query_start(struct result *result, struct shell *shell, const char *sql, const struct value *parameters,
                 size_t count)
{
    struct statement *statement = NULL;

    result_init(result, shell);
    if (!sql) {
        result_out_of_memory(result);
        return;
    }
    take_status(result, client_prepare(shell->client, sql, strlen(sql), &statement, NULL));
    if (result->status == SS_OK)
        result_start(result, shell, statement, parameters, count);
}

ss_status query_finish(struct result *result)
{
    return result_close(result) == SS_OK ? SS_OK
                                         : report_failure(result->status, "%s", result->error.message);
}

ss_status query_collect(struct shell *shell, const char *sql, const struct value *parameters, size_t count,
                        struct text_list *cells)
{
    struct result result;

    query_start(&result, shell, sql, parameters, count);
    result_collect(&result, cells);
    return query_finish(&result);
}

ss_status query_schemas(struct shell *shell, struct text_list *names)
{
    return query_collect(shell, "SELECT name FROM pragma_database_list", NULL, 0, names);
}

struct value text_parameter(const char *text)
{
    if (!text)
        return (struct value){ .type = VALUE_NULL };
    return (struct value){ .type = VALUE_TEXT, .bytes = text, .size = strlen(text) };
}
