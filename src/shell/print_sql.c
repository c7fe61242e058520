/* print_sql.c (untrusted): the quote and insert modes, whose values can be read back as SQL. Rows stream. */
#include "shell/definition.h"
#include "shell/mode.h"
#include "text/sql_literal.h"

/* `scratch` keeps its memory from one value to the next. */
static void print_literal(struct result *result, struct writer *scratch, const struct value *value,
                          enum literal_style style)
{
    writer_rewind(scratch, 0);
    write_sql_literal(scratch, value, style);
    if (scratch->failed)
        result_out_of_memory(result);
    else
        output_data(result->output, (struct text){ (const char *)scratch->bytes, scratch->size });
}

void print_quote(struct result *result)
{
    struct writer scratch = { 0 };

    for (const struct value *row; (row = result_next(result));) {
        for (size_t i = 0; result_wants_header(result) && i < result->column_count; i++) {
            struct value name = text_parameter(result->columns[i].name);

            print_literal(result, &scratch, &name, LITERAL_QUOTED);
            end_field(result, i);
        }
        for (size_t i = 0; i < result->column_count; i++) {
            print_literal(result, &scratch, &row[i], LITERAL_QUOTED);
            end_field(result, i);
        }
    }
    writer_free(&scratch);
}

/* All that comes before a row's first value. For sqlite3_free. */
static char *insert_opening(const struct result *result)
{
    const struct output *output = result->output;
    sqlite3_str *sql = sqlite3_str_new(NULL);

    sqlite3_str_appendall(sql, "INSERT INTO ");
    append_name(sql, output->insert_table ? output->insert_table : "table");
    for (size_t i = 0; output->headers && i < result->column_count; i++) {
        sqlite3_str_appendall(sql, i ? "," : "(");
        append_name(sql, result->columns[i].name);
    }
    sqlite3_str_appendall(sql, output->headers ? ") VALUES(" : " VALUES(");
    return sqlite3_str_finish(sql);
}

void print_insert(struct result *result)
{
    char *opening = insert_opening(result);
    struct writer scratch = { 0 };

    if (!opening) {
        result_out_of_memory(result);
        return;
    }
    for (const struct value *row; (row = result_next(result));) {
        output_data(result->output, text_of(opening));
        for (size_t i = 0; i < result->column_count; i++) {
            print_literal(result, &scratch, &row[i], LITERAL_IN_INSERT);
            output_literal(result->output, i + 1 < result->column_count ? "," : ");\n");
        }
    }
    writer_free(&scratch);
    sqlite3_free(opening);
}
