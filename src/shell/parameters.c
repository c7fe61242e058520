/* parameters.c (untrusted): .parameter. The list is sorted by name. */
#include "shell/parameters.h"

#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "shell/commands.h"
#include "shell/result.h"

enum {
    NAME_WIDTH_MAX = 40
};

struct parameter {
    struct parameter *next;
    struct writer value; /* as on the wire */
    char name[];
};

static struct value value_of(const struct parameter *parameter)
{
    struct reader reader = reader_of(parameter->value.bytes, parameter->value.size);

    return read_value(&reader);
}

static struct value look_up(const struct shell *shell, const char *name)
{
    for (const struct parameter *parameter = shell->parameters; parameter; parameter = parameter->next)
        if (strcmp(parameter->name, name) == 0)
            return value_of(parameter);
    if (strcasecmp(name + 1, "inf") == 0)
        return (struct value){ .type = VALUE_REAL, .real = INFINITY };
    return (struct value){ .type = VALUE_NULL };
}

struct value *parameters_for(const struct shell *shell, const struct statement_info *info)
{
    struct value *values = calloc(info->parameter_count + 1, sizeof *values);
    char numbered[sizeof "?18446744073709551615"];

    for (size_t i = 0; values && i < info->parameter_count; i++) {
        snprintf(numbered, sizeof numbered, "?%zu", i + 1);
        values[i] = look_up(shell, info->parameter_names[i][0] ? info->parameter_names[i] : numbered);
    }
    return values;
}

static void remove_at(struct parameter **link)
{
    struct parameter *parameter = *link;

    *link = parameter->next;
    writer_free(&parameter->value);
    free(parameter);
}

void parameters_clear(struct shell *shell)
{
    while (shell->parameters)
        remove_at(&shell->parameters);
}

/* Returns the link at which the name belongs. */
static struct parameter **unset(struct shell *shell, const char *name)
{
    struct parameter **link = &shell->parameters;

    while (*link && strcmp((*link)->name, name) < 0)
        link = &(*link)->next;
    if (*link && strcmp((*link)->name, name) == 0)
        remove_at(link);
    return link;
}

static ss_status store(struct shell *shell, const char *name, const struct value *value)
{
    struct parameter *parameter = calloc(1, sizeof *parameter + strlen(name) + 1);

    if (!parameter)
        return report_no_memory();

    struct parameter **link = unset(shell, name);

    memcpy(parameter->name, name, strlen(name) + 1);
    parameter->next = *link;
    *link = parameter;
    write_value(&parameter->value, value);
    if (!parameter->value.failed)
        return SS_OK;
    remove_at(link);
    return report_no_memory();
}

/* What is not one SQL expression is text. */
static ss_status set(struct shell *shell, const char *name, const char *expression)
{
    char *sql = sqlite3_mprintf("VALUES(%s)", expression);
    const struct value text = text_parameter(expression);
    struct result result;

    query_start(&result, shell, sql, NULL, 0);
    sqlite3_free(sql);
    if (result.statement ? statement_info(result.statement)->column_count != 1 : result.status == SS_SQL) {
        result_close(&result);
        return store(shell, name, &text);
    }

    const struct value *row = result_next(&result);
    ss_status status = row ? store(shell, name, row) : SS_OK;

    return query_finish(&result) == SS_OK ? status : result.status;
}

static ss_status print_parameter(struct shell *shell, const struct parameter *parameter, size_t width)
{
    const struct output *output = &shell->output;
    struct text name = text_of(parameter->name);
    struct value value = value_of(parameter);
    struct result result;

    query_start(&result, shell, "SELECT quote(?1)", &value, 1);
    for (const struct value *row; (row = result_next(&result));) {
        output_data(output, name);
        output_repeat(output, " ", width - MIN(width, name_width(output, name)) + 1);
        output_data(output, text_of(row->bytes));
        output_literal(output, "\n");
    }
    return query_finish(&result);
}

static ss_status list(struct shell *shell)
{
    ss_status status = SS_OK;
    size_t width = 0;

    for (const struct parameter *each = shell->parameters; each; each = each->next)
        width = MAX(width, display_width(text_of(each->name), shell->output.terminal));
    for (const struct parameter *each = shell->parameters; each && status == SS_OK; each = each->next)
        status = print_parameter(shell, each, MIN(width, NAME_WIDTH_MAX));
    return status;
}

static bool asks_for(char **arguments, const char *operation, size_t operand_count)
{
    size_t count = 0;

    while (arguments[count + 1])
        count++;
    return count == operand_count && strcmp(arguments[0], operation) == 0;
}

ss_status command_parameter(struct shell *shell, char **arguments)
{
    if (asks_for(arguments, "set", 2))
        return set(shell, arguments[1], arguments[2]);
    if (asks_for(arguments, "list", 0))
        return list(shell);
    if (asks_for(arguments, "unset", 1))
        unset(shell, arguments[1]);
    else if (asks_for(arguments, "clear", 0))
        parameters_clear(shell);
    else if (!asks_for(arguments, "init", 0))
        return report_usage("parameter");
    return SS_OK;
}
