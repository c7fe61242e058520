/* client.c (untrusted): a client's life, and its requests and replies as frames. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/internal.h"
#include "host/disk.h"

enum {
    FIRST_RECEIVE = 1024, /* enough for most replies; a buffer that has grown takes more */
    FIELD_OVERHEAD = 16   /* more than the kind, lengths and NULs of a secret and a string */
};

ss_status client_out_of_memory(struct client *client)
{
    return ss_fail(&client->error, SS_NOMEM, "the client is out of memory");
}

static ss_status lose(struct client *client, ss_status status)
{
    client->lost = true;
    return status;
}

/* How much more of a frame to ask for; 0 once it is whole. */
static size_t bytes_wanted(const struct writer *frame)
{
    if (frame->size < WIRE_HEADER_SIZE)
        return frame->capacity > FIRST_RECEIVE ? frame->capacity - frame->size : FIRST_RECEIVE;

    struct reader header = reader_of(frame->bytes, frame->size);
    size_t size = WIRE_HEADER_SIZE + (size_t)read_u32(&header);
    return size > frame->size ? size - frame->size : 0;
}

/* One reply is awaited at a time, so all that arrives belongs to it. */
static ss_status transfer_all(struct client *client, struct writer *reply)
{
    size_t sent = 0;

    for (size_t wanted = 0; (wanted = reply ? bytes_wanted(reply) : 0) || sent < client->requests.size;) {
        struct transfer transfer = { .to_send = client->requests.bytes + sent,
                                     .send_size = client->requests.size - sent,
                                     .to_receive = wanted ? writer_reserve(reply, wanted) : NULL,
                                     .receive_capacity = wanted };

        if (wanted && !transfer.to_receive)
            return client_out_of_memory(client);
        if (client->transport->exchange(client->transport, &transfer, &client->error))
            return client->error.status;
        sent += transfer.sent;
        if (wanted)
            reply->size += transfer.received;
    }
    return SS_OK;
}

/* All the room is taken first, because a buffer that grows leaves a copy behind. */
void client_write_secret(struct client *client, const struct secret *secret, size_t text_size)
{
    writer_reserve(&client->requests, secret->size + text_size + FIELD_OVERHEAD);
    write_u8(&client->requests, (uint8_t)secret->kind);
    write_string(&client->requests, secret->bytes, secret->size);
    client->requests_hold_secret = true;
}

static void wipe_request(struct client *client, size_t start)
{
    if (client->requests_hold_secret && client->requests.bytes)
        explicit_bzero(client->requests.bytes + start, client->requests.size - start);
    client->requests_hold_secret = false;
}

ss_status client_send(struct client *client, size_t start, struct writer *reply, struct reader *items)
{
    bool too_large = client->requests.size - start > WIRE_PAYLOAD_MAX;

    frame_end(&client->requests, start);
    if (client->lost || client->requests.failed) {
        wipe_request(client, start);
        writer_rewind(&client->requests, start);
        if (client->lost)
            return client->error.status;
        return too_large
                   ? ss_fail(&client->error, SS_INVALID, "a statement with its values can be 1 GiB at most")
                   : client_out_of_memory(client);
    }
    if (reply)
        writer_consume(reply, reply->size);

    ss_status status = transfer_all(client, reply);
    wipe_request(client, start);
    writer_consume(&client->requests, client->requests.size);
    if (status)
        return lose(client, status);
    if (reply) {
        *items = reader_of(reply->bytes, reply->size);
        read_u32(items);
        items->failed = read_u8(items) != FRAME_REPLY;
    }
    return SS_OK;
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

ss_status client_end_reply(struct client *client, enum reply_item item, struct reader *items)
{
    ss_status status = SS_OK;

    if (item == ITEM_NOTICE) {
        client_add_notice(client, "%s", read_string(items, NULL));
        item = read_u8(items);
    }
    if (item == ITEM_ERROR) {
        read_error(items, &client->error);
        status = client->error.status;
        item = read_u8(items);
    }
    client->state.in_transaction = read_u8(items);
    client->state.changes = (int64_t)read_u64(items);
    client->state.total_changes = (int64_t)read_u64(items);
    client->state.last_insert_rowid = (int64_t)read_u64(items);
    if (item != ITEM_END || !reader_finished(items))
        return lose(client, ss_fail(&client->error, SS_INVALID, "the enclave's reply is malformed"));
    return status;
}

size_t client_begin_open(struct client *client, enum frame_type type, const struct client_options *options)
{
    size_t start = frame_begin(&client->requests, type);

    write_u32(&client->requests, WIRE_VERSION);
    write_text(&client->requests, options->vme_mode ? options->vme_mode->name : NULL);
    write_u64(&client->requests, options->warm_size);
    return start;
}

bool names_a_file(const char *target)
{
    return target && *target && strcmp(target, ":memory:") != 0;
}

static ss_status open_database(struct client *client, const char *target,
                               const struct client_options *options)
{
    if (names_a_file(target))
        return client_open_file(client, target, options);
    return client_request(client, client_begin_open(client, FRAME_OPEN, options), (struct answer){ 0 });
}

/* The notice would be lost with the client, and may be the only word of a new key file. */
static void hand_over_failure(struct client *client, struct ss_error *error)
{
    *error = client->error;
    if (client->has_notice) {
        ss_fail(error, error->status, "%s\n%s", client->error.message, client->notice);
        error->sqlite_code = client->error.sqlite_code;
    }
}

ss_status client_connect(uint64_t heap_size, struct client **client, struct ss_error *error)
{
    if (!(*client = calloc(1, sizeof **client)))
        return ss_fail(error, SS_NOMEM, "out of memory");

    ss_status status = transport_open_local(heap_size, &(*client)->transport, error);

    if (status) {
        client_close(*client);
        *client = NULL;
    }
    return status;
}

static void keep_secret(struct client *client, const struct secret *secret)
{
    client->kept_secret = *secret;
    client->key.secret = &client->kept_secret;
}

/* The working folder may change. Links are not followed, since /dev/fd/N leads to no name. */
static void remember_key(struct client *client, const struct key_source *key)
{
    char folder[PATH_MAX];

    client->key = *key;
    if (key->path && (*key->path != '/' && getcwd(folder, sizeof folder)
                          ? format_path(client->key_path, "%s/%s", folder, key->path)
                          : format_path(client->key_path, "%s", key->path)))
        client->key.path = client->key_path;
    if (key->secret)
        keep_secret(client, key->secret);
}

ss_status client_read_key(struct client *client, const char *subject, bool is_new, struct secret *secret)
{
    struct stat file;

    if (key_source_read(&client->key, subject, is_new, secret, &client->error))
        return client->error.status;
    if (client->key.path && stat(client->key.path, &file) == 0 && !S_ISREG(file.st_mode))
        keep_secret(client, secret);
    return SS_OK;
}

ss_status client_open(const char *target, const struct client_options *options, struct client **client,
                      struct ss_error *error)
{
    struct client *opened = NULL;

    *client = NULL;
    if (client_connect(options->heap_size, &opened, error) || !opened)
        return error->status;
    remember_key(opened, &options->key);
    if (open_database(opened, target, options)) {
        hand_over_failure(opened, error);
        client_close(opened);
        return error->status;
    }
    *client = opened;
    return SS_OK;
}

ss_status client_close_database(struct client *client)
{
    if (!client->must_close)
        return SS_OK;
    client->must_close = false;
    client_start_afresh(client);
    return client_request(client, frame_begin(&client->requests, FRAME_CLOSE), (struct answer){ 0 });
}

void client_close(struct client *client)
{
    if (!client)
        return;
    client_close_database(client);
    if (client->transport)
        client->transport->close(client->transport);
    writer_free(&client->requests);
    secret_wipe(&client->kept_secret);
    free(client);
}

const struct database_info *client_database(const struct client *client)
{
    return client->path[0] ? &client->database : NULL;
}

const char *client_path(const struct client *client)
{
    return client->path[0] ? client->path : NULL;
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
    client->transport->set_cancelled(client->transport, false);
}

void client_cancel(struct client *client)
{
    client->transport->set_cancelled(client->transport, true);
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
