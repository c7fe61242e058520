/* client.c (untrusted): a client's life, errors, notices and state, wherever its enclave is. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/internal.h"

struct client *client_new(void)
{
    return calloc(1, sizeof(struct client));
}

ss_status client_out_of_memory(struct client *client)
{
    return ss_fail(&client->error, SS_NOMEM, "the client is out of memory");
}

void client_add_notice(struct client *client, const char *format, ...)
{
    size_t used = client->has_notice ? strlen(client->notice) : 0;
    va_list arguments;

    if (used && used + 1 < sizeof client->notice)
        client->notice[used++] = '\n';
    va_start(arguments, format);
    vsnprintf(client->notice + used, sizeof client->notice - used, format, arguments);
    va_end(arguments);
    client->has_notice = true;
}

/* The size of the UTF-8 character that starts a text, or 0 if a terminal might take it for a command. */
static size_t printable_size(const unsigned char *text)
{
    if (*text < 0x80)
        return (*text >= ' ' && *text != 0x7f) || *text == '\n' || *text == '\t';
    if (*text < 0xc2 || *text > 0xf4 || (*text == 0xc2 && text[1] < 0xa0) ||
        (*text == 0xe0 && text[1] < 0xa0) || (*text == 0xf0 && text[1] < 0x90))
        return 0;

    size_t size = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;

    for (size_t i = 1; i < size; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

void client_disarm_text(const struct client *client, char *text)
{
    for (size_t size = 0; client->url.text[0] && *text; text += size ? size : 1)
        if (!(size = printable_size((const unsigned char *)text)))
            *text = '?';
}

void client_read_error(struct client *client, struct reader *fields)
{
    read_error(fields, &client->error);
    fields->failed |= client->error.status > SS_REFUSED;
    client_disarm_text(client, client->error.message);
}

ss_status client_end_reply(struct client *client, enum reply_item item, struct reader *items)
{
    struct client_state state;
    ss_status status = SS_OK;

    if (item == ITEM_NOTICE) {
        client_add_notice(client, "%s", read_string(items, NULL));
        client_disarm_text(client, client->notice);
        item = read_u8(items);
    }
    if (item == ITEM_ERROR) {
        client_read_error(client, items);
        status = client->error.status;
        item = read_u8(items);
    }
    state.in_transaction = read_u8(items);
    state.changes = (int64_t)read_u64(items);
    state.total_changes = (int64_t)read_u64(items);
    state.last_insert_rowid = (int64_t)read_u64(items);
    if (item != ITEM_END || !reader_finished(items))
        return client_reject_reply(client);
    client->state = state;
    return status;
}

/* A server that has gone has rolled back all the same. */
ss_status client_close_database(struct client *client)
{
    if (!client->must_close)
        return SS_OK;
    client->must_close = false;
    client_start_afresh(client);

    ss_status status =
        client_request(client, frame_begin(&client->requests, FRAME_CLOSE), (struct answer){ 0 });

    return client_server(client) && client_is_lost(client) ? SS_OK : status;
}

void client_close(struct client *client)
{
    if (!client)
        return;
    client_close_database(client);
    if (client->transport)
        client->transport->close(client->transport);
    writer_free(&client->requests);
    writer_free(&client->inbox.frames);
    writer_free(&client->pipeline.statements);
    client_kv_free(client);
    explicit_bzero(&client->kept_secret, sizeof client->kept_secret);
    free(client);
}

const struct database_info *client_database(const struct client *client)
{
    return client->path[0] || client_server(client) ? &client->database : NULL;
}

const char *client_path(const struct client *client)
{
    return client->path[0] ? client->path : NULL;
}

const struct server_info *client_server(const struct client *client)
{
    return client->server.url ? &client->server : NULL;
}

bool client_is_lost(const struct client *client)
{
    return client->loss.status;
}

bool client_outcome_is_unknown(const struct client *client)
{
    return client->outcome_is_unknown;
}

const struct ss_error *client_error(const struct client *client)
{
    return &client->error;
}

const char *client_take_notice(struct client *client)
{
    const char *notice = client->has_notice ? client->notice : NULL;

    client->has_notice = false;
    return notice;
}

void client_pass_notice(struct client *from, struct client *to)
{
    const char *notice = client_take_notice(from);

    if (notice)
        client_add_notice(to, "%s", notice);
}

void client_start_afresh(struct client *client)
{
    if (client_results_pending(client))
        return;
    client->cancelled = false;
    client->transport->set_cancelled(client->transport, false);
}

void client_cancel(struct client *client)
{
    int cause = errno;

    client->cancelled = true;
    client->transport->set_cancelled(client->transport, true);
    errno = cause;
}

const struct client_state *client_state(const struct client *client)
{
    return &client->state;
}

ss_status client_run(struct client *client, const char *sql)
{
    ss_status status = SS_OK;

    for (size_t size = strlen(sql), used = 0; size && !status; sql += used, size -= used) {
        struct statement *statement = NULL;
        const struct value *row = NULL;

        if ((status = client_prepare(client, sql, size, &statement, &used)) || !statement)
            continue;
        status = statement_execute(statement, NULL, 0);
        while (!status && !(status = statement_next(statement, &row)) && row)
            ;
        statement_close(statement);
    }
    return status;
}

ss_status client_observe(const struct client *client, enum observation what, struct writer *values,
                         struct ss_error *error)
{
    return client->transport->observe(client->transport, what, values, error);
}
