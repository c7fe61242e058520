/* batch.c (untrusted): many executions of a statement in one request, or in as many as the limit calls for.
 */
#include "client/statement.h"

/* The first executions of the queue. */
struct part {
    size_t executions, bytes;
};

ss_status statement_queue(struct statement *statement, const struct value *parameters)
{
    size_t start = statement->queue.size;

    write_parameters(&statement->queue, parameters, statement->info.parameter_count);
    statement->queued += !statement->queue.failed;
    if (!statement->queue.failed)
        return SS_OK;
    writer_rewind(&statement->queue, start);
    return client_out_of_memory(statement->client);
}

size_t statement_queued_bytes(const struct statement *statement)
{
    return statement->queue.size;
}

void statement_clear_queue(struct statement *statement)
{
    statement->queued = 0;
    writer_consume(&statement->queue, statement->queue.size);
}

/* As many as both bounds allow, but at least one. */
static struct part first_part(const struct statement *statement, size_t most_executions, size_t most_bytes)
{
    struct reader queue = reader_of(statement->queue.bytes, statement->queue.size);
    struct part part = { 0 };

    if (statement->queued <= most_executions && queue.left <= most_bytes)
        return (struct part){ statement->queued, queue.left };
    while (part.executions < most_executions && queue.left) {
        for (size_t values = read_u32(&queue); values; values--)
            read_value(&queue);
        if (part.executions && statement->queue.size - queue.left > most_bytes)
            break;
        part = (struct part){ part.executions + 1, statement->queue.size - queue.left };
    }
    return part;
}

static ss_status run_part(struct statement *statement, struct part part, size_t *done)
{
    struct client *client = statement->client;
    struct reader items;
    size_t start = statement_begin_request(statement, FRAME_BATCH);

    write_bytes(&client->requests, statement->queue.bytes, part.bytes);
    if (client_call(client, start, statement_may_commit(statement), &statement->reply, &items))
        return client->error.status;

    enum reply_item item = read_u8(&items);
    size_t reported = 0;

    if (item == ITEM_BATCH_DONE) {
        reported = read_u32(&items);
        item = read_u8(&items);
    }

    ss_status status = client_end_reply(client, item, &items);

    if (reported > part.executions || (!status && reported < part.executions))
        return client_reject_reply(client);
    /* A failure always has an execution to blame. */
    *done = status && reported && reported == part.executions ? reported - 1 : reported;
    return status;
}

ss_status statement_run_batch(struct statement *statement, size_t *done)
{
    struct client *client = statement->client;
    size_t limit = client_request_limit(client);
    ss_status status =
        client_results_pending(client) ? client_refuse_in_pipeline(client) : statement_leave_rows(statement);

    *done = 0;
    if (status)
        return status;
    client_start_afresh(client);
    do {
        struct part part = first_part(statement, SIZE_MAX, limit - sizeof statement->id);
        size_t succeeded = 0;

        if ((status = run_part(statement, part, &succeeded)))
            part = first_part(statement, succeeded + 1, SIZE_MAX);
        *done += succeeded;
        statement->queued -= part.executions;
        writer_consume(&statement->queue, part.bytes);
    } while (!status && statement->queued);
    return status;
}
