/* import.c (untrusted): .import. Unless a transaction is open already, it runs in one of its own, so Ctrl-C
 * or a failure of anything but single rows leaves nothing behind. */
#include <sqlite3.h>
#include <string.h>

#include "shell/column_names.h"
#include "shell/commands.h"
#include "shell/import_rows.h"
#include "shell/mode.h"

enum {
    COLUMNS_MAX = 2000, /* SQLite's limit */
    COLUMNS_PER_LINE = 4,
};

struct import {
    struct shell *shell;
    const char *path;
    const char *table;
    const char *schema;     /* NULL: wherever SQL would find the table, or main for a new one */
    const char *separators; /* for columns and for rows, from --csv or --ascii; else NULL */
    size_t skip;
    unsigned verbosity;
    struct csv_reader reader;
    struct import_counts counts;
};

static bool parse_arguments(struct import *import, char **arguments)
{
    for (; *arguments; arguments++) {
        if (is_option(*arguments, "csv"))
            import->separators = ",\n";
        else if (is_option(*arguments, "ascii"))
            import->separators = "\x1f\x1e";
        else if (is_option(*arguments, "v"))
            import->verbosity++;
        else if (is_option(*arguments, "skip") && parse_count(arguments[1], &import->skip))
            arguments++;
        else if (is_option(*arguments, "schema") && arguments[1])
            import->schema = *++arguments;
        else if (**arguments == '-' || import->table)
            return false;
        else if (import->path)
            import->table = *arguments;
        else
            import->path = *arguments;
    }
    return import->table;
}

static ss_status take_separator(const char *setting, const char *kind, char *separator)
{
    if (strlen(setting) != 1)
        return report_failure(SS_INVALID, ".import needs a %s separator of one byte: use .separator or --csv",
                              kind);
    *separator = setting[0];
    return SS_OK;
}

static ss_status choose_separators(struct import *import)
{
    struct output *output = &import->shell->output;
    struct csv_reader *reader = &import->reader;

    if (import->separators) {
        reader->column_separator = import->separators[0];
        reader->row_separator = import->separators[1];
        reader->verbatim = import->separators[0] != ',';
        return SS_OK;
    }
    reader->verbatim = output->mode == find_mode("ascii");

    /* The reader takes CRLF for LF anyway. As in sqlite3, the change outlasts the import in the csv mode. */
    bool ends_in_crlf = strcmp(output->row_separator, "\r\n") == 0;

    if (ends_in_crlf && output->mode->print == print_csv)
        set_setting(output->row_separator, "\n");

    ss_status status = take_separator(output->column_separator, "column", &reader->column_separator);

    if (status != SS_OK)
        return status;
    return take_separator(ends_in_crlf && output->mode->print == print_excel ? "\n" : output->row_separator,
                          "row", &reader->row_separator);
}

static void describe_separators(const struct import *import)
{
    const struct output *output = &import->shell->output;

    output_literal(output, "Column separator ");
    write_c_string(output, (struct text){ &import->reader.column_separator, 1 });
    output_literal(output, ", row separator ");
    write_c_string(output, (struct text){ &import->reader.row_separator, 1 });
    output_literal(output, "\n");
}

static void report_renames(const struct csv_reader *reader, const struct text_list *names)
{
    sqlite3_str *renames = sqlite3_str_new(NULL);

    for (size_t i = 0; i < names->count; i++) {
        const char *wanted = wanted_name(&reader->fields, i), *given = text_list_at(names, i).bytes;

        if (strcmp(wanted, given) != 0)
            sqlite3_str_appendf(renames, "%s\"%w\" to \"%w\"", sqlite3_str_length(renames) ? ",\n" : "",
                                wanted, given);
    }
    if (sqlite3_str_length(renames))
        report("Columns renamed during .import %s due to duplicates:\n%s", reader->source.name,
               sqlite3_str_value(renames));
    sqlite3_free(sqlite3_str_finish(renames));
}

/* Frees `text`, and shows it first at `verbosity` and above. */
static ss_status prepare_built(const struct import *import, sqlite3_str *text, unsigned verbosity,
                               const char *label, struct statement **statement)
{
    struct shell *shell = import->shell;
    char *sql = sqlite3_str_finish(text);

    if (!sql)
        return report_no_memory();
    if (import->verbosity >= verbosity) {
        output_literal(&shell->output, label);
        output_data(&shell->output, text_of(sql));
        output_literal(&shell->output, "\n");
    }

    ss_status status = client_prepare(shell->client, sql, strlen(sql), statement, NULL);

    sqlite3_free(sql);
    return report_client(shell->client, status);
}

/* The layout is sqlite3's, because .schema shows it. */
static ss_status create_table(const struct import *import, const struct text_list *names)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    struct statement *create = NULL;

    sqlite3_str_appendf(sql, "CREATE TABLE \"%w\".\"%w\"(\n", import->schema ? import->schema : "main",
                        import->table);
    for (size_t i = 0; i < names->count; i++) {
        if (i)
            sqlite3_str_appendall(sql, i % COLUMNS_PER_LINE ? ", " : ",\n ");
        sqlite3_str_appendf(sql, "\"%w\" TEXT", text_list_at(names, i).bytes);
    }
    sqlite3_str_appendall(sql, ")\n");

    ss_status status = prepare_built(import, sql, 1, "", &create);

    if (status == SS_OK)
        status = report_client(import->shell->client, statement_execute(create, NULL, 0));
    statement_close(create);
    return status;
}

static ss_status create_from_header(struct import *import, size_t *column_count)
{
    struct csv_reader *reader = &import->reader;
    struct text_list names = { 0 };
    ss_status status = SS_OK;

    if (!csv_read_record(reader)) {
        status = csv_check_end(reader);
        if (status == SS_OK)
            report("%s: empty file", reader->source.name);
        return status == SS_OK ? SS_INVALID : status;
    }
    *column_count = reader->fields.count - reader->cut_short;
    if (*column_count > COLUMNS_MAX)
        return report_failure(SS_INVALID, "the first row of \"%s\" has %zu columns, and a table can have %d",
                              reader->source.name, *column_count, COLUMNS_MAX);
    if (make_unique_names(&reader->fields, *column_count, &names)) {
        report_renames(reader, &names);
        status = create_table(import, &names);
    } else {
        status = report_no_memory();
    }
    text_list_free(&names);
    return status;
}

static ss_status find_or_create_table(struct import *import, size_t *column_count)
{
    struct value parameters[] = { text_parameter(import->table), text_parameter(import->schema) };
    struct text_list columns = { 0 };
    ss_status status = query_collect(import->shell, "SELECT name FROM pragma_table_info(?1, ?2)", parameters,
                                     COUNT_OF(parameters), &columns);

    *column_count = columns.count;
    text_list_free(&columns);
    return status == SS_OK && *column_count == 0 ? create_from_header(import, column_count) : status;
}

static ss_status prepare_insert(const struct import *import, size_t column_count, struct statement **insert)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);

    sqlite3_str_appendall(sql, "INSERT INTO ");
    if (import->schema)
        sqlite3_str_appendf(sql, "\"%w\".", import->schema);
    sqlite3_str_appendf(sql, "\"%w\" VALUES(", import->table);
    for (size_t i = 0; i < column_count; i++)
        sqlite3_str_appendall(sql, i ? ",?" : "?");
    sqlite3_str_appendall(sql, ")");
    return prepare_built(import, sql, 2, "Insert using: ", insert);
}

static ss_status load(struct import *import)
{
    struct statement *insert = NULL;
    size_t column_count = 0;

    for (size_t i = 0; i < import->skip && csv_read_record(&import->reader); i++)
        continue;

    ss_status status = find_or_create_table(import, &column_count);

    if (status == SS_OK)
        status = prepare_insert(import, column_count, &insert);
    if (status == SS_OK)
        status = import_rows(import->shell->client, insert, &import->reader, &import->counts);
    statement_close(insert);
    return status;
}

static ss_status load_in_transaction(struct import *import)
{
    struct client *client = import->shell->client;

    if (client_state(client)->in_transaction)
        return load(import);

    ss_status status = report_client(client, client_run(client, "BEGIN"));

    if (status == SS_OK)
        status = load(import);
    /* A constraint or a failure may have ended the transaction already. */
    if (status == SS_OK && client_state(client)->in_transaction)
        status = report_client(client, client_run(client, "COMMIT"));
    if (status == SS_VIOLATION || !client_state(client)->in_transaction)
        return status;
    return report_client(client, client_run(client, "ROLLBACK")) == SS_VIOLATION ? SS_VIOLATION : status;
}

ss_status command_import(struct shell *shell, char **arguments)
{
    struct import import = { .shell = shell };
    ss_status status =
        parse_arguments(&import, arguments) ? choose_separators(&import) : report_usage("import");

    if (status == SS_OK)
        status = source_open(&import.reader.source, import.path);
    if (status != SS_OK)
        return status;
    if (import.verbosity >= (import.separators ? 2 : 1))
        describe_separators(&import);
    status = load_in_transaction(&import);
    if (status == SS_OK && import.verbosity)
        fprintf(shell->output.file, "Added %zu rows with %zu errors using %zu lines of input\n",
                import.counts.added, import.counts.refused, import.reader.lines_ended);
    csv_close(&import.reader);
    return status == SS_OK && import.counts.refused ? SS_SQL : status;
}
