/* import.c (untrusted): the `import` command. */
#include <inttypes.h>

#include "cli/operation.h"
#include "import/schema.h"

/* Tries all but the rows on a database in memory, so that most refusals come before a file and a key are
 * made. */
static ss_status rehearse(const struct plain_file *source)
{
    struct ss_error error;
    struct transfer transfer = { .source = source, .without_rows = true, .error = &error };
    ss_status status = client_open(NULL, &(struct client_options){ 0 }, &transfer.target, &error);

    if (!status) {
        status = copy_database(&transfer);
        client_close(transfer.target);
    }
    return status ? report_error(&error) : SS_OK;
}

static ss_status import_into(const char *target, const struct key_source *key,
                             const struct plain_file *source)
{
    struct ss_error error;
    struct transfer transfer = { .source = source, .error = &error };

    if (client_open(target, &(struct client_options){ .creates = true, .key = *key }, &transfer.target,
                    &error))
        return report_error(&error);
    report_notice(transfer.target);

    ss_status status =
        close_database(transfer.target, copy_database(&transfer) ? report_error(&error) : SS_OK);
    if (!status)
        report("Imported %" PRIu64 " %s in %" PRIu64 " %s into %s. %s is unchanged, and still unprotected.",
               transfer.rows, transfer.rows == 1 ? "row" : "rows", transfer.tables,
               transfer.tables == 1 ? "table" : "tables", target, source->name);
    return status;
}

static int import(const struct command_line *line)
{
    struct plain_file source = { 0 };
    struct ss_error error;
    ss_status status;

    if (check_file_name(line->operands[0], &error) || plain_file_open(&source, line->operands[1], &error))
        status = report_error(&error);
    else if (!(status = rehearse(&source)))
        status = import_into(line->operands[0], &line->key, &source);
    plain_file_close(&source);
    return exit_status_of(status);
}

const struct operation import_operation = {
    .syntax = { .synopsis = "import DATABASE FILE [OPTIONS]",
                .description =
                    "Copies the plain SQLite file FILE into DATABASE, which is made if need be: all of\n"
                    "it or nothing. FILE stays as it is.\n",
                .least_operands = 2,
                .most_operands = 2,
                .key_flags = OWNER_KEY_FLAGS },
    .run = import,
};
