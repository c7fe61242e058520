/* statement.c (untrusted): prepared statements. Each keeps its last reply and hands out rows from it. */
#include <stdlib.h>

#include "client/internal.h"

struct statement {
    struct client *client;
    uint32_t id;
    struct statement_info info;
    struct writer description; /* the reply that the parameter names point into */
    struct writer column_text; /* the same for the columns */
    struct value *row;
    struct writer reply;
    struct reader rows;       /* what is left of the reply's rows */
    bool has_more;            /* the enclave has rows beyond the reply's */
    struct ss_error *failure; /* what ends the reply's rows, or NULL */
    struct writer queue;
};

/* No count can be true that is greater than the bytes left. */
static size_t read_count(struct reader *items)
{
    size_t count = read_u32(items);

    items->failed |= count > items->left;
    return items->failed ? 0 : count;
}

static bool read_columns(struct statement *statement, struct reader *items)
{
    size_t count = read_count(items);
    const uint8_t *start = items->next;

    for (size_t i = 0; i < 2 * count; i++)
        read_string(items, NULL);
    statement->info.column_count = 0;
    writer_rewind(&statement->column_text, 0);
    write_bytes(&statement->column_text, start, (size_t)(items->next - start));
    free(statement->info.columns);
    free(statement->row);
    statement->info.columns = calloc(count + 1, sizeof(struct column));
    statement->row = calloc(count + 1, sizeof(struct value));
    if (statement->column_text.failed || !statement->info.columns || !statement->row)
        return false;

    struct reader text = reader_of(statement->column_text.bytes, statement->column_text.size);
    for (size_t i = 0; i < count; i++) {
        statement->info.columns[i].name = read_string(&text, NULL);
        statement->info.columns[i].declared_type = read_string(&text, NULL);
    }
    statement->info.column_count = count;
    return true;
}

static bool read_description(struct statement *statement, struct reader *items, size_t *used)
{
    struct statement_info *info = &statement->info;

    statement->id = read_u32(items);
    *used = read_u32(items);
    info->kind = read_u8(items);
    info->read_only = read_u8(items);
    info->parameter_count = read_count(items);
    if (!(info->parameter_names = calloc(info->parameter_count + 1, sizeof(char *))))
        return false;
    for (size_t i = 0; i < info->parameter_count; i++)
        info->parameter_names[i] = read_string(items, NULL);
    items->failed |= read_u8(items) != ITEM_COLUMNS;
    return read_columns(statement, items);
}

static ss_status request_description(struct statement *statement, const char *sql, size_t size, size_t *used)
{
    struct client *client = statement->client;
    struct reader items;
    size_t start = frame_begin(&client->requests, FRAME_PREPARE);

    write_string(&client->requests, sql, size);
    if (client_send(client, start, &statement->description, &items))
        return client->error.status;

    enum reply_item item = read_u8(&items);
    if (item == ITEM_STATEMENT) {
        if (!read_description(statement, &items, used))
            return client_out_of_memory(client);
        items.failed |= *used > size;
        item = read_u8(&items);
    }
    return client_end_reply(client, item, &items);
}

ss_status client_prepare(struct client *client, const char *sql, size_t size, struct statement **statement,
                         size_t *used)
{
    struct statement *prepared = calloc(1, sizeof *prepared);
    size_t length = size;

    *statement = NULL;
    if (!prepared)
        return client_out_of_memory(client);
    prepared->client = client;
    client_start_afresh(client);

    ss_status status = request_description(prepared, sql, size, &length);
    if (used)
        *used = length;
    if (status || !prepared->id)
        statement_close(prepared);
    else
        *statement = prepared;
    return status;
}

const struct statement_info *statement_info(const struct statement *statement)
{
    return &statement->info;
}

static size_t begin_request(struct statement *statement, enum frame_type type)
{
    size_t start = frame_begin(&statement->client->requests, type);

    write_u32(&statement->client->requests, statement->id);
    return start;
}

static void write_parameters(struct writer *writer, const struct value *parameters, size_t count)
{
    write_u32(writer, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        write_value(writer, &parameters[i]);
}

static void forget_rows(struct statement *statement)
{
    statement->rows.left = 0;
    statement->has_more = false;
    free(statement->failure);
    statement->failure = NULL;
}

/* Reads the reply to its end at once, because the state there would be stale after another statement's. */
static ss_status request_rows(struct statement *statement, size_t start)
{
    struct client *client = statement->client;
    struct reader items;

    forget_rows(statement);
    if (client_send(client, start, &statement->reply, &items))
        return client->error.status;

    struct reader rows = items;
    enum reply_item item = read_u8(&items);
    if (item == ITEM_COLUMNS) {
        if (!read_columns(statement, &items))
            return client_out_of_memory(client);
        rows = items;
        item = read_u8(&items);
    }
    for (; item == ITEM_ROW; item = read_u8(&items))
        for (size_t i = 0; i < statement->info.column_count; i++)
            read_value(&items);
    rows.left = items.failed ? 0 : rows.left - items.left - 1;
    if ((statement->has_more = item == ITEM_MORE))
        item = read_u8(&items);

    ss_status status = client_end_reply(client, item, &items);
    if (status && (!rows.left || client->lost || !(statement->failure = malloc(sizeof *statement->failure))))
        return status;
    if (status)
        *statement->failure = client->error;
    statement->rows = rows;
    return SS_OK;
}

/* A write with rows left has yet to commit, and that can fail. */
static ss_status complete_write(struct statement *statement)
{
    ss_status status = SS_OK;
    const struct value *row = NULL;

    while (!statement->info.read_only && !(status = statement_next(statement, &row)) && row)
        ;
    return status;
}

ss_status statement_execute(struct statement *statement, const struct value *parameters, size_t count)
{
    if (complete_write(statement))
        return statement->client->error.status;

    size_t start = begin_request(statement, FRAME_EXECUTE);
    client_start_afresh(statement->client);
    write_parameters(&statement->client->requests, parameters, count);
    return request_rows(statement, start);
}

ss_status statement_next(struct statement *statement, const struct value **row)
{
    *row = NULL;
    while (!statement->rows.left && statement->has_more)
        if (request_rows(statement, begin_request(statement, FRAME_FETCH)))
            return statement->client->error.status;
    if (statement->rows.left) {
        read_u8(&statement->rows);
        for (size_t i = 0; i < statement->info.column_count; i++)
            statement->row[i] = read_value(&statement->rows);
        *row = statement->row;
    } else if (statement->failure) {
        statement->client->error = *statement->failure;
        forget_rows(statement);
        return statement->client->error.status;
    }
    return SS_OK;
}

ss_status statement_queue(struct statement *statement, const struct value *parameters)
{
    size_t start = statement->queue.size;

    write_parameters(&statement->queue, parameters, statement->info.parameter_count);
    if (!statement->queue.failed)
        return SS_OK;
    writer_rewind(&statement->queue, start);
    return client_out_of_memory(statement->client);
}

size_t statement_queued_bytes(const struct statement *statement)
{
    return statement->queue.size;
}

static void dequeue(struct statement *statement, size_t executions)
{
    struct reader queue = reader_of(statement->queue.bytes, statement->queue.size);

    while (executions-- && queue.left)
        for (size_t values = read_u32(&queue); values; values--)
            read_value(&queue);
    writer_consume(&statement->queue, statement->queue.size - queue.left);
}

ss_status statement_run_batch(struct statement *statement, size_t *done)
{
    struct client *client = statement->client;
    struct reader items;

    *done = 0;
    if (complete_write(statement))
        return client->error.status;

    size_t start = begin_request(statement, FRAME_BATCH);
    client_start_afresh(client);
    forget_rows(statement);
    write_bytes(&client->requests, statement->queue.bytes, statement->queue.size);

    ss_status status = client_send(client, start, &statement->reply, &items);
    if (!status) {
        enum reply_item item = read_u8(&items);

        if (item == ITEM_BATCH_DONE) {
            *done = read_u32(&items);
            item = read_u8(&items);
        }
        status = client_end_reply(client, item, &items);
    }
    if (status)
        dequeue(statement, *done + 1);
    else
        writer_consume(&statement->queue, statement->queue.size);
    return status;
}

/* The request rides with the next one, unless the statement is still holding a snapshot. */
static void finish(struct statement *statement)
{
    struct client *client = statement->client;
    size_t start = begin_request(statement, FRAME_FINISH);

    if (statement->has_more) {
        client_send(client, start, NULL, NULL);
        return;
    }
    frame_end(&client->requests, start);
    if (client->requests.failed)
        writer_rewind(&client->requests, start);
}

ss_status statement_close(struct statement *statement)
{
    if (!statement)
        return SS_OK;

    ss_status status = complete_write(statement);
    if (statement->id)
        finish(statement);
    writer_free(&statement->description);
    writer_free(&statement->column_text);
    writer_free(&statement->reply);
    writer_free(&statement->queue);
    free(statement->info.parameter_names);
    free(statement->info.columns);
    free(statement->row);
    free(statement->failure);
    free(statement);
    return status;
}
