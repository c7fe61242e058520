/* import_rows.c (untrusted): `lines` mirrors the statement's queue, so that a refusal can name its line. */
#include "shell/import_rows.h"

#include <stdlib.h>

#include "console/interrupt.h"

/* After each refused row the rest of its batch is sent again, so batches stay small. */
enum {
    BATCH_ROWS = 256,
    BATCH_BYTES = 64 * 1024,
};

struct loader {
    struct client *client;
    struct statement *insert;
    const struct csv_reader *reader;
    struct import_counts *counts;
    size_t column_count;
    struct value *values;
    size_t lines[BATCH_ROWS];
    size_t queued;
};

static ss_status send_batch(struct loader *loader)
{
    size_t queued = loader->queued;

    loader->queued = 0;
    for (size_t next = 0; next < queued; next++) {
        size_t done = 0;

        if (interrupt_pending())
            return report_interrupted();

        ss_status status = statement_run_batch(loader->insert, &done);

        loader->counts->added += done;
        next += done;
        if (status != SS_SQL || next >= queued)
            return report_client(loader->client, status);
        report("%s:%zu: INSERT failed: %s", loader->reader->source.name, loader->lines[next],
               client_error(loader->client)->message);
        loader->counts->refused++;
    }
    return SS_OK;
}

/* Sends the earlier rows first, to keep the messages in the order of their lines. */
static ss_status warn_of_field_count(struct loader *loader)
{
    const struct csv_reader *reader = loader->reader;
    ss_status status = send_batch(loader);

    if (status == SS_OK)
        report("%s:%zu: expected %zu columns but found %zu - %s", reader->source.name, reader->line,
               loader->column_count, reader->fields.count,
               reader->fields.count < loader->column_count ? "filling the rest with NULL" : "extras ignored");
    return status;
}

static ss_status queue_record(struct loader *loader)
{
    const struct csv_reader *reader = loader->reader;
    size_t present = reader->fields.count;

    if (reader->cut_short && present < loader->column_count)
        present--;
    for (size_t i = 0; i < loader->column_count; i++) {
        struct text field = i < present ? text_list_at(&reader->fields, i) : (struct text){ 0 };

        loader->values[i] = (struct value){ .type = i < present ? VALUE_TEXT : VALUE_NULL,
                                            .bytes = field.bytes,
                                            .size = field.size };
    }
    loader->lines[loader->queued++] = reader->line;
    return report_client(loader->client, statement_queue(loader->insert, loader->values));
}

static ss_status load_record(struct loader *loader)
{
    ss_status status = SS_OK;

    if (loader->reader->fields.count != loader->column_count)
        status = warn_of_field_count(loader);
    if (status == SS_OK)
        status = queue_record(loader);
    if (status == SS_OK &&
        (loader->queued == BATCH_ROWS || statement_queued_bytes(loader->insert) >= BATCH_BYTES))
        status = send_batch(loader);
    return status;
}

ss_status import_rows(struct client *client, struct statement *insert, struct csv_reader *reader,
                      struct import_counts *counts)
{
    struct loader loader = { .client = client, .insert = insert, .reader = reader, .counts = counts };
    ss_status status = SS_OK;

    loader.column_count = statement_info(insert)->parameter_count;
    loader.values = calloc(loader.column_count, sizeof *loader.values);
    if (!loader.values)
        return report_no_memory();
    while (status == SS_OK && csv_read_record(reader))
        status = load_record(&loader);
    if (status == SS_OK)
        status = csv_check_end(reader);
    if (status == SS_OK)
        status = send_batch(&loader);
    free(loader.values);
    return status;
}
