#include "tabular/load.h"

#include <inttypes.h>
#include <stdlib.h>

#include <sqlite3.h>

#include "tabular/convert.h"
#include "tabular/describe.h"
#include "tabular/rows.h"
#include "tabular/sender.h"

enum {
    BATCH_BYTES = 256 * 1024,
    BATCH_ROWS = 4096
};

struct batch {
    struct statement *insert;
    size_t count;
    uint64_t lines[BATCH_ROWS];
    struct text_list raw; /* kept only if it may be needed for the rejects */
};

struct loader {
    struct import *import;
    const struct table *table;
    size_t width;
    bool only_counts; /* nothing can refuse a row, and none is to be kept */
    const char *file;
    struct rejects rejects;
    uint64_t loaded;
    struct sender sender;
    struct batch batches[2], *filling, *running;
    struct reading_result results[COLUMNS_MAX];
    struct value values[COLUMNS_MAX + 1];
    char presence[COLUMNS_MAX];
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

static ss_status explain_refusal(struct loader *loader, const struct batch *batch, size_t index)
{
    const struct ss_error *cause = client_error(loader->import->target);

    if (is_fault_of_row(loader->import->target))
        return refuse_row(loader, batch->lines[index],
                          batch->raw.count ? text_list_at(&batch->raw, index) : text_of(""), cause->message);
    return ss_fail(&loader->import->error, cause->status, "%s, line %" PRIu64 ": %s", loader->file,
                   batch->lines[index], cause->message);
}

static ss_status finish_running(struct loader *loader)
{
    struct batch *batch = loader->running;

    for (size_t next = 0, done = 0; next < batch->count; next++) {
        ss_status status =
            next ? statement_run_batch(batch->insert, &done) : sender_wait(&loader->sender, &done);

        loader->loaded += done;
        next += done;
        if (status && explain_refusal(loader, batch, next < batch->count ? next : batch->count - 1))
            return loader->import->error.status;
    }
    batch->count = 0;
    text_list_clear(&batch->raw);
    return SS_OK;
}

static ss_status send_filled(struct loader *loader)
{
    struct batch *filled = loader->filling;

    if (finish_running(loader))
        return loader->import->error.status;
    if (text_list_failed(&filled->raw))
        return ss_fail(&loader->import->error, SS_NOMEM, "out of memory");
    loader->filling = loader->running;
    loader->running = filled;
    if (filled->count)
        sender_start(&loader->sender, filled->insert);
    return SS_OK;
}

static ss_status send_all(struct loader *loader)
{
    return send_filled(loader) ? loader->import->error.status : finish_running(loader);
}

static ss_status queue_row(struct loader *loader, const struct record *record)
{
    struct batch *batch = loader->filling;

    if (loader->only_counts) {
        loader->loaded++;
        return SS_OK;
    }
    if (statement_queue(batch->insert, loader->values))
        return ss_fail(&loader->import->error, SS_NOMEM, "out of memory");
    if (loader->table->options->skips_bad_rows)
        text_list_add(&batch->raw, record->raw);
    batch->lines[batch->count++] = record->line;
    return batch->count == BATCH_ROWS || statement_queued_bytes(batch->insert) >= BATCH_BYTES
               ? send_filled(loader)
               : SS_OK;
}

static ss_status load_row(struct loader *loader, const struct rows *rows)
{
    const char *fault = rows->record.fault;
    char cause[CAUSE_BYTES];

    for (size_t i = 0; i < loader->width && !fault; i++) {
        loader->presence[i] = rows->cells[i].kind == CELL_ABSENT ? '0' : '1';
        if (convert_cell(&loader->table->columns[i], &rows->cells[i], &loader->results[i], cause))
            loader->values[i] = loader->results[i].value;
        else
            fault = cause;
    }
    if (!fault)
        return queue_row(loader, &rows->record);
    /* The rows before it go first, so that faults come in the file's order. */
    if (send_all(loader))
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
    if (!status && !(status = rows->lines.status) && !(status = send_all(loader)) &&
        !(status = input_file_confirm(sheet->file, error)))
        status = rejects_finish(&loader->rejects, rejects_made, error);
    rows_close(rows);
    describe_sheet(remarks, table, sheet, &loader->rejects);
    loader->import->summary.rejected_rows += loader->rejects.count;
    rejects_free(&loader->rejects);
    return status;
}

static ss_status load_sheets(struct loader *loader, struct destination *destination,
                             struct text_list *rejects_made)
{
    struct table *table = destination->table;
    ss_status status = sender_open(&loader->sender, &loader->import->error);

    if (status)
        return status;
    loader->table = table;
    loader->width = table_width(table);
    loader->values[loader->width] =
        (struct value){ .type = VALUE_TEXT, .bytes = loader->presence, .size = loader->width };
    loader->only_counts = table->options->is_dry_run && !destination->existed && !table->options->key;
    loader->filling = &loader->batches[0];
    loader->running = &loader->batches[1];
    loader->filling->insert = destination->inserts[0];
    loader->running->insert = destination->inserts[1];
    for (size_t i = 0; i < table->sheet_count && !status; i++)
        status = load_sheet(loader, table, &table->sheets[i], &destination->remarks, rejects_made);
    sender_close(&loader->sender);
    text_list_free(&loader->filling->raw);
    text_list_free(&loader->running->raw);
    return status;
}

ss_status load_table(struct import *import, struct table *table, struct text_list *rejects_made)
{
    struct loader *loader = calloc(1, sizeof *loader);
    struct destination destination;

    if (!loader)
        return ss_fail(&import->error, SS_NOMEM, "out of memory");
    loader->import = import;

    ss_status status = destination_open(&destination, import, table);
    if (!status && !(status = load_sheets(loader, &destination, rejects_made)) &&
        !(status = destination_finish(&destination)))
        describe_table(&import->summary, &destination, loader->loaded);
    destination_close(&destination);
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
