/* parameters.c (untrusted): .parameter. */
#include "shell/parameters.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "shell/commands.h"
#include "shell/result.h"

#define TABLE_NAME "sqlite$parameters"
#define TABLE "temp." TABLE_NAME

enum {
    NAME_WIDTH_MAX = 40
};

void parameters_clear(struct shell *shell)
{
    shell->uses_parameters = false;
}

void translate_parameter_table(const struct shell *shell, char *sql, size_t size)
{
    struct text rest = { sql, shell->uses_parameters ? size : 0 };

    for (struct sql_token token; (token = take_token(&rest)).kind != TOKEN_END;)
        if (token_is_name(token, "sqlite_parameters") && !token_is_string(token))
            *strchr(sql + (token.text.bytes - sql), '_') = '$';
}

/* A rollback or the user's own SQL may have dropped it. */
static bool has_table(const struct shell *shell, struct job *job)
{
    return shell->uses_parameters &&
           job_run(job, "SELECT 1 FROM temp.sqlite_schema WHERE name = '" TABLE_NAME "'");
}

static ss_status outcome_of(const struct job *job)
{
    return job->status ? report_error(&job->error) : SS_OK;
}

static void write_values(struct job *job, struct writer *wire, const struct statement_info *info)
{
    for (size_t i = 0; i < info->parameter_count; i++) {
        char numbered[sizeof "?18446744073709551615"];

        snprintf(numbered, sizeof numbered, "?%zu", i + 1);

        struct statement *query =
            job_query(job, "SELECT value FROM " TABLE " WHERE key = %Q",
                      info->parameter_names[i][0] ? info->parameter_names[i] : numbered);
        const struct value *row = job_next(job, query);

        write_value(wire, row ? row : &(struct value){ .type = VALUE_NULL });
        statement_close(query);
    }
}

ss_status bindings_look_up(struct bindings *bindings, struct shell *shell, const struct statement_info *info)
{
    struct job job = { .client = shell->client };

    if (!info->parameter_count || !has_table(shell, &job))
        return outcome_of(&job);
    write_values(&job, &bindings->wire, info);
    bindings->values = calloc(info->parameter_count, sizeof *bindings->values);
    if (!bindings->values || bindings->wire.failed)
        return report_no_memory();

    struct reader reader = reader_of(bindings->wire.bytes, bindings->wire.size);

    for (size_t i = 0; i < info->parameter_count; i++)
        bindings->values[i] = read_value(&reader);
    return outcome_of(&job);
}

void bindings_free(struct bindings *bindings)
{
    free(bindings->values);
    writer_free(&bindings->wire);
}

static void make_table(struct shell *shell, struct job *job)
{
    shell->uses_parameters = true;
    job_run(job, "CREATE TABLE IF NOT EXISTS " TABLE "(\n  key TEXT PRIMARY KEY,\n  value\n) WITHOUT ROWID");
}

/* What does not compile as one SQL expression is text. */
static void set(struct shell *shell, struct job *job, const char *name, const char *expression)
{
    struct job attempt = { .client = job->client };

    make_table(shell, job);

    struct statement *insert =
        job_prepare(&attempt, "REPLACE INTO " TABLE "(key, value) VALUES (%Q, %s)", name, expression);

    if (attempt.status == SS_SQL)
        job_run(job, "REPLACE INTO " TABLE "(key, value) VALUES (%Q, %Q)", name, expression);
    else if (attempt.status)
        job_fail(job, attempt.status, "%s", attempt.error.message);
    else
        job_check(job, statement_execute(insert, NULL, 0));
    job_check(job, statement_close(insert));
}

static void list(const struct output *output, struct job *job)
{
    size_t width = (size_t)job_run(job, "SELECT min(max(length(key)), %d) FROM " TABLE, NAME_WIDTH_MAX);
    struct statement *query = job_query(job, "SELECT printf('%%s', key), quote(value) FROM " TABLE);

    for (const struct value *row; (row = job_next(job, query));) {
        struct text name = { row[0].bytes, row[0].size };

        output_data(output, name);
        output_repeat(output, " ", width - MIN(width, name_width(output, name)) + 1);
        output_data(output, (struct text){ row[1].bytes, row[1].size });
        output_literal(output, "\n");
    }
    statement_close(query);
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
    struct job job = { .client = shell->client };

    if (asks_for(arguments, "init", 0)) {
        make_table(shell, &job);
    } else if (asks_for(arguments, "set", 2)) {
        set(shell, &job, arguments[1], arguments[2]);
    } else if (asks_for(arguments, "list", 0)) {
        if (has_table(shell, &job))
            list(&shell->output, &job);
    } else if (asks_for(arguments, "unset", 1)) {
        if (has_table(shell, &job))
            job_run(&job, "DELETE FROM " TABLE " WHERE key = %Q", arguments[1]);
    } else if (asks_for(arguments, "clear", 0)) {
        job_run(&job, "DROP TABLE IF EXISTS " TABLE);
    } else {
        return report_usage("parameter");
    }
    return outcome_of(&job);
}
