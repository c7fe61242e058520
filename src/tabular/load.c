#include "tabular/load.h"

#include <stdlib.h>

#include <sqlite3.h>

#include "tabular/convert.h"
#include "tabular/describe.h"
#include "tabular/rows.h"

enum {
    BATCH_BYTES = 128 * 1024,
    BATCH_ROWS = 4096
};

struct loader {
    struct import *import;
    const struct table *table;
    size_t width;
    struct statement *insert; /* NULL if nothing can refuse a row, and none is to be kept */
    const char *file;
    struct rejects rejects;
    uint64_t loaded;
    /* The rows that are queued. Their text is kept only if it may be needed for the rejects. */
    size_t queued;
    uint64_t lines[BATCH_ROWS];
    struct text_list raw;
    struct reading_result results[COLUMNS_MAX];
    struct value values[COLUMNS_MAX];
};

static ss_status refuse_row(struct loader *loader, uint64_t line, struct text raw, const char *cause)
{
    if (loader->table->options->skips_bad_rows)
        return rejects_add(&loader->rejects, line, raw, cause, &loader->import->error);
    return fail_at_row(&loader->import->error, (struct place){ loader->file, line }, cause);
}

/* A trigger's RAISE(ROLLBACK) is a constraint too, but has ended the transaction. */
static bool is_fault_of_row(const struct client *client)
{
    int code = client_error(client)->sqlite_code & 0xff;

    return (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH) && client_state(client)->in_transaction;
}

static ss_status explain_refusal(struct loader *loader, size_t index)
{
    const struct ss_error *cause = client_error(loader->import->target);

    if (is_fault_of_row(loader->import->target))
        return refuse_row(loader, loader->lines[index],
                          loader->raw.count ? text_list_at(&loader->raw, index) : text_of(""),
                          cause->message);
    return ss_fail(&loader->import->error, cause->status, "%s, line %llu: %s", loader->file,
                   (unsigned long long)loader->lines[index], cause->message);
}

static ss_status send_queued(struct loader *loader)
{
    if (text_list_failed(&loader->raw))
        return ss_fail(&loader->import->error, SS_NOMEM, "out of memory");
    for (size_t next = 0, done = 0; next < loader->queued; next++) {
        ss_status status = statement_run_batch(loader->insert, &done);

        loader->loaded += done;
        next += done;
        if (status && explain_refusal(loader, next < loader->queued ? next : loader->queued - 1))
            return loader->import->error.status;
    }
    loader->queued = 0;
    text_list_clear(&loader->raw);
    return SS_OK;
}

static ss_status queue_row(struct loader *loader, const struct record *record)
{
    if (!loader->insert) {
        loader->loaded++;
        return SS_OK;
    }
    if (statement_queue(loader->insert, loader->values))
        return ss_fail(&loader->import->error, SS_NOMEM, "out of memory");
    if (loader->table->options->skips_bad_rows)
        text_list_add(&loader->raw, record->raw);
    loader->lines[loader->queued++] = record->line;
    return loader->queued == BATCH_ROWS || statement_queued_bytes(loader->insert) >= BATCH_BYTES
               ? send_queued(loader)
               : SS_OK;
}

static ss_status load_row(struct loader *loader, const struct rows *rows)
{
    const char *fault = rows->record.fault;
    char cause[CAUSE_BYTES];

    for (size_t i = 0; i < loader->width && !fault; i++) {
        if (convert_cell(&loader->table->columns[i], &rows->cells[i], &loader->results[i], cause))
            loader->values[i] = loader->results[i].value;
        else
            fault = cause;
    }
    if (!fault)
        return queue_row(loader, &rows->record);
    /* The rows before it go first, so that faults come in the file's order. */
    if (send_queued(loader))
        return loader->import->error.status;
    return refuse_row(loader, rows->record.line, rows->record.raw, fault);
}

static ss_status load_sheet(struct loader *loader, struct table *table, struct sheet *sheet,
                            struct summary *remarks, struct text_list *rejects_made)
{
    struct ss_error *error = &loader->import->error;
    struct rows *rows = rows_open(table, sheet, "loading", error);
    ss_status status = SS_OK;

    if (!rows)
        return error->status;
    loader->file = sheet->file->name;
    loader->rejects = (struct rejects){ .named_after = sheet->file->path ? sheet->file->path : "stdin",
                                        .header = { (const char *)rows->header.bytes, rows->header.size },
                                        .is_dry_run = table->options->is_dry_run };
    while (!status && rows_next(rows))
        status = load_row(loader, rows);
    if (!status && !(status = rows->lines.status) && !(status = send_queued(loader)) &&
        !(status = input_file_confirm(sheet->file, error)))
        status = rejects_finish(&loader->rejects, rejects_made, error);
    rows_close(rows);
    describe_sheet(remarks, table, sheet, &loader->rejects);
    loader->import->summary.rejected_rows += loader->rejects.count;
    rejects_free(&loader->rejects);
    return status;
}

ss_status load_table(struct import *import, struct table *table, struct text_list *rejects_made)
{
    struct loader *loader = calloc(1, sizeof *loader);
    struct destination destination;

    if (!loader)
        return ss_fail(&import->error, SS_NOMEM, "out of memory");

    ss_status status = destination_open(&destination, import, table);
    loader->import = import;
    loader->table = table;
    loader->width = table_width(table);
    if (!table->options->is_dry_run || destination.existed || table->options->key)
        loader->insert = destination.insert;
    for (size_t i = 0; i < table->sheet_count && !status; i++)
        status = load_sheet(loader, table, &table->sheets[i], &destination.remarks, rejects_made);
    if (!status && !(status = destination_finish(&destination)))
        describe_table(&import->summary, &destination, loader->loaded);
    destination_close(&destination);
    text_list_free(&loader->raw);
    free(loader);
    return status;
}

ss_status rehearse_table(struct import *import, struct table *table)
{
    struct destination destination;
    ss_status status = destination_open(&destination, import, table);

    destination_close(&destination);
    return status;
}
