/* statement.c (untrusted): prepared statements. Each keeps its last reply and hands out rows from it. */
#include <stdlib.h>

#include "client/statement.h"

enum {
    /* SQLite's, however it is built. */
    COLUMNS_MAX = 32767,
    EXPLAIN_COLUMNS = 8,
    QUERY_PLAN_COLUMNS = 4
};

/* No count can be true that is greater than the bytes left. */
static size_t read_count(struct reader *items, size_t most)
{
    size_t count = read_u32(items);

    items->failed |= count > items->left || count > most;
    return items->failed ? 0 : count;
}

static bool suits_kind(size_t column_count, enum statement_kind kind)
{
    return kind == STATEMENT_PLAIN || (kind == STATEMENT_EXPLAIN && column_count == EXPLAIN_COLUMNS) ||
           (kind == STATEMENT_QUERY_PLAN && column_count == QUERY_PLAN_COLUMNS);
}

static bool read_columns(struct statement *statement, struct reader *items)
{
    size_t count = read_count(items, COLUMNS_MAX);
    const uint8_t *start = items->next;

    items->failed |= !suits_kind(count, statement->info.kind);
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
    info->parameter_count = read_count(items, SIZE_MAX);
    if (!(info->parameter_names = calloc(info->parameter_count + 1, sizeof(char *))))
        return false;
    for (size_t i = 0; i < info->parameter_count; i++)
        info->parameter_names[i] = read_string(items, NULL);
    items->failed |= read_u8(items) != ITEM_COLUMNS;
    return read_columns(statement, items);
}

/* An error's offset is used to point into the SQL. */
static ss_status end_reply(struct statement *statement, enum reply_item item, struct reader *items)
{
    struct ss_error *error = &statement->client->error;
    ss_status status = client_end_reply(statement->client, item, items);

    if (status && (size_t)error->offset > statement->sql_size)
        error->offset = -1;
    return status;
}

static ss_status request_description(struct statement *statement, const char *sql, size_t size, size_t *used)
{
    struct client *client = statement->client;
    struct reader items;
    size_t start = frame_begin(&client->requests, FRAME_PREPARE);

    write_string(&client->requests, sql, size);
    if (client_call(client, start, false, &statement->description, &items))
        return client->error.status;

    enum reply_item item = read_u8(&items);
    if (item == ITEM_STATEMENT) {
        if (!read_description(statement, &items, used))
            return client_out_of_memory(client);
        items.failed |= *used > size || (size && !*used);
        item = read_u8(&items);
    }
    return end_reply(statement, item, &items);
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
    prepared->sql_size = size;
    client_start_afresh(client);

    ss_status status = request_description(prepared, sql, size, &length);
    if (used)
        *used = status ? size : length;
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

size_t statement_begin_request(struct statement *statement, enum frame_type type)
{
    size_t start = frame_begin(&statement->client->requests, type);

    write_u32(&statement->client->requests, statement->id);
    return start;
}

void write_parameters(struct writer *writer, const struct value *parameters, size_t count)
{
    write_u32(writer, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        write_value(writer, &parameters[i]);
}

/* To SQLite, COMMIT is a read-only statement without columns. In a pipeline the state is not known yet. */
bool statement_may_commit(const struct statement *statement)
{
    bool in_transaction = statement->client->state.in_transaction;

    if (statement->info.read_only && statement->info.column_count)
        return false;
    return client_results_pending(statement->client) || statement->info.read_only == in_transaction;
}

void statement_forget_rows(struct statement *statement)
{
    statement->rows.left = 0;
    statement->has_more = false;
    free(statement->failure);
    statement->failure = NULL;
}

/* Reads the reply to its end at once, because the state there would be stale after another statement's. */
static ss_status read_rows(struct statement *statement, struct reader *items)
{
    struct client *client = statement->client;
    struct reader rows = *items;
    enum reply_item item = read_u8(items);

    for (; item == ITEM_ROW; item = read_u8(items))
        for (size_t i = 0; i < statement->info.column_count; i++)
            read_value(items);
    rows.left = items->failed ? 0 : rows.left - items->left - 1;

    bool has_more = item == ITEM_MORE;
    ss_status status = end_reply(statement, has_more ? read_u8(items) : item, items);

    if (status &&
        (!rows.left || client_is_lost(client) || !(statement->failure = malloc(sizeof *statement->failure))))
        return status;
    if (status)
        *statement->failure = client->error;
    statement->rows = rows;
    statement->has_more = has_more && !status;
    return SS_OK;
}

ss_status statement_read_result(struct statement *statement, struct reader *items)
{
    if (items->left && *items->next == ITEM_COLUMNS) {
        read_u8(items);
        if (!read_columns(statement, items))
            return client_out_of_memory(statement->client);
    }
    return read_rows(statement, items);
}

/* In a pipeline, the request goes behind those that were sent, and its reply is taken before theirs. */
static ss_status call_out_of_turn(struct statement *statement, enum frame_type type, struct reader *items)
{
    struct client *client = statement->client;

    client->pipeline.is_chain_broken |= client_results_pending(client) > 0;
    if (client_submit(client, statement_begin_request(statement, type), statement_may_commit(statement)))
        return client->error.status;
    return client_take_newest(client, &statement->reply, items);
}

static ss_status fetch_rows(struct statement *statement)
{
    struct reader items = { 0 };

    statement_forget_rows(statement);
    if (statement->pending)
        return ss_fail(&statement->client->error, SS_INVALID,
                       "the rest of the rows is gone, because the statement was sent again before they were "
                       "read: execute it outside a pipeline, or prepare it once for each execution");
    if (call_out_of_turn(statement, FRAME_FETCH, &items))
        return statement->client->error.status;
    return read_rows(statement, &items);
}

ss_status statement_leave_rows(struct statement *statement)
{
    ss_status status = SS_OK;
    const struct value *row = NULL;

    while (!statement->info.read_only && !(status = statement_next(statement, &row)) && row)
        ;
    statement_forget_rows(statement);
    return status;
}

/* A batch of no executions only resets the statement. */
ss_status statement_reset(struct statement *statement)
{
    bool holds_snapshot = statement->has_more && statement->info.read_only && !statement->pending;
    struct reader items = { 0 };
    ss_status status = statement_leave_rows(statement);

    if (status || !holds_snapshot)
        return status;
    client_start_afresh(statement->client);
    if (call_out_of_turn(statement, FRAME_BATCH, &items))
        return statement->client->error.status;

    enum reply_item item = read_u8(&items);

    if (item == ITEM_BATCH_DONE) {
        read_u32(&items);
        item = read_u8(&items);
    }
    return end_reply(statement, item, &items);
}

ss_status statement_execute(struct statement *statement, const struct value *parameters, size_t count)
{
    struct client *client = statement->client;
    struct reader items;

    if (statement_leave_rows(statement))
        return client->error.status;

    size_t start = statement_begin_request(statement, FRAME_EXECUTE);
    client_start_afresh(client);
    write_parameters(&client->requests, parameters, count);
    if (client_call(client, start, statement_may_commit(statement), &statement->reply, &items))
        return client->error.status;
    return statement_read_result(statement, &items);
}

ss_status statement_next(struct statement *statement, const struct value **row)
{
    *row = NULL;
    while (!statement->rows.left && statement->has_more)
        if (fetch_rows(statement))
            return statement->client->error.status;
    if (statement->rows.left) {
        read_u8(&statement->rows);
        for (size_t i = 0; i < statement->info.column_count; i++)
            statement->row[i] = read_value(&statement->rows);
        *row = statement->row;
    } else if (statement->failure) {
        statement->client->error = *statement->failure;
        statement_forget_rows(statement);
        return statement->client->error.status;
    }
    return SS_OK;
}

/* The request rides with the next one, unless the statement is still holding a snapshot. */
static void finish(struct statement *statement, bool holds_snapshot)
{
    struct client *client = statement->client;

    if (!client_is_lost(client) &&
        !client_submit(client, statement_begin_request(statement, FRAME_FINISH), false) && holds_snapshot)
        client_flush(client);
}

ss_status statement_close(struct statement *statement)
{
    if (!statement)
        return SS_OK;

    for (struct statement *received = NULL; statement->pending;)
        client_receive(statement->client, &received);

    bool holds_snapshot = statement->has_more && statement->info.read_only;
    ss_status status = statement_leave_rows(statement);

    if (statement->id)
        finish(statement, holds_snapshot);
    writer_free(&statement->description);
    writer_free(&statement->column_text);
    writer_free(&statement->reply);
    writer_free(&statement->queue);
    free(statement->info.parameter_names);
    free(statement->info.columns);
    free(statement->row);
    free(statement);
    return status;
}
