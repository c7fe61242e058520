#include "simulation/client.h"

#include "sqlshield_u.h"
#include "support/testing.h"

enum {
    FRAME_BYTES_MAX = 4096
};

static uint8_t request_bytes[FRAME_BYTES_MAX];

static struct writer begin_request(enum frame_type type)
{
    struct writer request = writer_into(request_bytes, sizeof request_bytes);

    frame_begin(&request, type);
    return request;
}

static void skip_strings(struct reader *reply, uint32_t count)
{
    while (count--)
        read_string(reply, NULL);
}

static void read_row(struct client *client, struct reader *reply)
{
    client->row_count++;
    client->value = read_value(reply).integer;
    for (uint32_t column = 1; column < client->column_count; column++)
        read_value(reply);
}

static void read_item(struct client *client, enum reply_item item, struct reader *reply)
{
    if (item == ITEM_ERROR) {
        read_error(reply, &client->error);
    } else if (item == ITEM_ROW) {
        read_row(client, reply);
    } else if (item == ITEM_COLUMNS) {
        skip_strings(reply, 2 * (client->column_count = read_u32(reply)));
    } else if (item == ITEM_STATEMENT) {
        client->statement = read_u32(reply);
        read_bytes(reply, sizeof(uint32_t) + 2);
        skip_strings(reply, read_u32(reply));
    } else if (item == ITEM_DATABASE) {
        read_bytes(reply, DATABASE_ID_BYTES + sizeof(uint64_t) + 3);
    } else {
        assert_true(item == ITEM_KEY || item == ITEM_NOTICE);
        read_bytes(reply, item == ITEM_KEY ? sizeof(uint32_t) + KEY_NAME_BYTES + sizeof(uint64_t) + 2 : 0);
        skip_strings(reply, 1);
    }
}

static ss_status ask(struct client *client, struct writer *request)
{
    uint8_t bytes[FRAME_BYTES_MAX];
    size_t taken = 0, given = 0;

    frame_end(request, 0);
    host.process = &client->process;
    assert_ok(ecall_session_exchange(client->session, request->bytes, request->size, bytes, sizeof bytes,
                                     &taken, &given));
    assert_int_equal(taken, request->size);

    struct reader reply = reader_of(bytes, given);
    client->error = (struct ss_error){ 0 };
    client->row_count = 0;
    read_bytes(&reply, WIRE_HEADER_SIZE);
    for (enum reply_item item = read_u8(&reply); item != ITEM_END; item = read_u8(&reply))
        read_item(client, item, &reply);
    assert_false(reply.failed);
    return client->error.status;
}

static void write_secret(struct writer *request, const struct secret *secret)
{
    write_u8(request, (uint8_t)secret->kind);
    write_string(request, secret->bytes, secret->size);
}

ss_status client_open(struct client *client, const struct secret *secret)
{
    static const uint64_t never_cancelled;
    struct writer request = begin_request(FRAME_OPEN_FILE);

    client_kill(client);
    assert_ok(ecall_session_open(&never_cancelled, &client->session));
    write_u32(&request, WIRE_VERSION);
    write_text(&request, "");
    write_u64(&request, WARM_SIZE_MIN);
    write_text(&request, DATABASE);
    write_u8(&request, PURPOSE_WRITE);
    write_secret(&request, secret);
    return ask(client, &request);
}

/* The statement is never finished, since that request would settle what its execution had left waiting. */
ss_status client_sql(struct client *client, const char *sql)
{
    struct writer request = begin_request(FRAME_PREPARE);

    write_text(&request, sql);
    if (ask(client, &request))
        return client->error.status;
    request = begin_request(FRAME_EXECUTE);
    write_u32(&request, client->statement);
    write_u32(&request, 0);
    return ask(client, &request);
}

ss_status client_add_key(struct client *client, const struct secret *secret)
{
    struct writer request = begin_request(FRAME_ADD_KEY);

    write_secret(&request, secret);
    write_text(&request, "");
    return ask(client, &request);
}

ss_status client_close(struct client *client)
{
    struct writer request = begin_request(FRAME_CLOSE);

    return ask(client, &request);
}

void client_kill(struct client *client)
{
    client->process.killed = true;
    host.process = &client->process;
    if (client->session)
        assert_ok(ecall_session_close(client->session));
    *client = (struct client){ 0 };
}
