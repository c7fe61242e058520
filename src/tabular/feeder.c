#include "tabular/feeder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tabular/rows.h"

enum {
    BATCH_BYTES = 256 * 1024,
    VALUE_OVERHEAD = 16 /* more than a value takes on the wire, beside its text */
};

static struct ss_error *error_of(const struct feeder *feeder)
{
    return &feeder->destination->import->error;
}

static ss_status out_of_memory(const struct feeder *feeder)
{
    return ss_fail(error_of(feeder), SS_NOMEM, "out of memory");
}

ss_status feeder_open(struct feeder *feeder, const struct destination *destination)
{
    feeder->destination = destination;
    feeder->filling = &feeder->batches[0];
    feeder->running = &feeder->batches[1];
    feeder->filling->insert = destination->inserts[0];
    feeder->running->insert = destination->inserts[1];
    if (sender_open(&feeder->sender, error_of(feeder)))
        return error_of(feeder)->status;
    if ((feeder->held =
             calloc(destination->rows_per_insert * table_width(destination->table), sizeof *feeder->held)))
        return SS_OK;
    feeder_close(feeder);
    return out_of_memory(feeder);
}

static ss_status refuse(struct feeder *feeder, uint64_t line, struct text raw, const char *cause)
{
    if (feeder->rejects)
        return rejects_add(feeder->rejects, line, raw, cause, error_of(feeder));
    return fail_at_row(error_of(feeder), (struct place){ feeder->file, line }, cause);
}

/* A trigger's RAISE(ROLLBACK) is a constraint too, but has ended the transaction. */
static ss_status explain_refusal(struct feeder *feeder, const struct batch *batch, size_t index)
{
    const struct client *client = feeder->destination->import->target;
    const struct ss_error *cause = client_error(client);
    int code = cause->sqlite_code & 0xff;

    if ((code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH) && client_state(client)->in_transaction)
        return refuse(feeder, batch->lines[index],
                      batch->raw.count ? text_list_at(&batch->raw, index) : text_of(""), cause->message);
    return ss_fail(error_of(feeder), cause->status, "%s, line %" PRIu64 ": %s", feeder->file,
                   batch->lines[index], cause->message);
}

static ss_status finish_running(struct feeder *feeder)
{
    struct batch *batch = feeder->running;

    for (size_t next = 0, done = 0; next < batch->count; next++) {
        ss_status status =
            next ? statement_run_batch(batch->insert, &done) : sender_wait(&feeder->sender, &done);

        feeder->loaded += done * feeder->destination->rows_per_insert;
        next += done;
        if (status && explain_refusal(feeder, batch, next < batch->count ? next : batch->count - 1))
            return error_of(feeder)->status;
    }
    batch->count = 0;
    text_list_clear(&batch->raw);
    return SS_OK;
}

static ss_status send_filled(struct feeder *feeder)
{
    struct batch *filled = feeder->filling;

    if (finish_running(feeder))
        return error_of(feeder)->status;
    if (text_list_failed(&filled->raw))
        return out_of_memory(feeder);
    feeder->filling = feeder->running;
    feeder->running = filled;
    if (filled->count)
        sender_start(&feeder->sender, filled->insert);
    return SS_OK;
}

static ss_status queue(struct feeder *feeder, const struct value *values, const struct record *record)
{
    struct batch *batch = feeder->filling;

    if (statement_queue(batch->insert, values))
        return out_of_memory(feeder);
    if (feeder->rejects)
        text_list_add(&batch->raw, record->raw);
    batch->lines[batch->count++] = record->line;
    return batch->count == BATCH_EXECUTIONS || statement_queued_bytes(batch->insert) >= BATCH_BYTES
               ? send_filled(feeder)
               : SS_OK;
}

/* The texts have all moved as one, and lie in the order of their values. */
static ss_status release_held(struct feeder *feeder)
{
    const char *text = (const char *)feeder->held_text.bytes;
    const struct value *end = feeder->held + feeder->held_rows * table_width(feeder->destination->table);

    if (feeder->held_text.failed)
        return out_of_memory(feeder);
    for (struct value *value = feeder->held; value < end; value++) {
        if (value->type == VALUE_TEXT) {
            value->bytes = text;
            text += value->size;
        }
    }
    feeder->held_rows = feeder->held_text.size = 0;
    return SS_OK;
}

/* If not, they go one by one. */
static bool held_rows_fit_a_message(const struct feeder *feeder, size_t width)
{
    const struct server_info *server = client_server(feeder->destination->import->target);

    return !server ||
           feeder->held_text.size + (feeder->held_rows * width + 1) * VALUE_OVERHEAD <= server->message_bytes;
}

ss_status feeder_add(struct feeder *feeder, const struct value *values, const struct record *record)
{
    size_t width = table_width(feeder->destination->table);

    if (feeder->destination->rows_per_insert == 1)
        return queue(feeder, values, record);
    memcpy(feeder->held + feeder->held_rows++ * width, values, width * sizeof *values);
    for (size_t i = 0; i < width; i++) {
        if (values[i].type == VALUE_TEXT)
            write_bytes(&feeder->held_text, values[i].bytes, values[i].size);
    }
    if (!held_rows_fit_a_message(feeder, width))
        return feeder_flush(feeder);
    if (feeder->held_rows < feeder->destination->rows_per_insert)
        return SS_OK;
    return release_held(feeder) ? error_of(feeder)->status : queue(feeder, feeder->held, record);
}

ss_status feeder_flush(struct feeder *feeder)
{
    const struct destination *destination = feeder->destination;
    struct job job = { .client = destination->import->target };
    size_t rest = feeder->held_rows;

    if (send_filled(feeder) || finish_running(feeder) || release_held(feeder))
        return error_of(feeder)->status;
    for (size_t i = 0; i < rest; i++)
        job_queue(&job, destination->single_insert, feeder->held + i * table_width(destination->table));
    if (rest)
        job_flush(&job, destination->single_insert);
    feeder->loaded += rest;
    return job.status ? ss_fail(error_of(feeder), job.status, "%s: %s", feeder->file, job.error.message)
                      : SS_OK;
}

ss_status feeder_refuse(struct feeder *feeder, const struct record *record, const char *cause)
{
    if (!feeder->destination->takes_every_row && feeder_flush(feeder))
        return error_of(feeder)->status;
    return refuse(feeder, record->line, record->raw, cause);
}

void feeder_close(struct feeder *feeder)
{
    sender_close(&feeder->sender);
    text_list_free(&feeder->filling->raw);
    text_list_free(&feeder->running->raw);
    writer_free(&feeder->held_text);
    free(feeder->held);
}
