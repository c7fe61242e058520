/* replies.c: what a server sends to a client. The first byte chooses what the client asks, and each record is
 * a frame. */
#include "client/internal.h"
#include "client/keeper.h"
#include "client/kv.h"
#include "client/locked.h"
#include "client/users.h"
#include "client/whole.h"
#include "fuzz/support/fuzz.h"

static struct reader unread;

static ss_status exchange(struct transport *transport, struct transfer *transfer, struct ss_error *error)
{
    (void)transport;
    if ((transfer->sent = transfer->send_size))
        return SS_OK;
    transfer->received = smaller(unread.left, transfer->receive_capacity);
    read_into(&unread, transfer->to_receive, transfer->received);
    return transfer->received ? SS_OK : ss_fail(error, SS_HOST, "hung up");
}

static void set_cancelled(struct transport *transport, bool cancelled)
{
    (void)transport, (void)cancelled;
}

static void close_transport(struct transport *transport)
{
    (void)transport;
}

static void expect_payload(struct transport *transport, struct arrival *arrival)
{
    (void)transport, (void)arrival;
}

void set_up_target(void)
{
}

/* What every caller takes for granted. */
static void read_rows(struct statement *statement)
{
    for (const struct value *row = NULL; !statement_next(statement, &row) && row;)
        for (size_t i = 0; i < statement_info(statement)->column_count; i++) {
            require(strlen(statement_info(statement)->columns[i].name) < MIB && row[i].type <= VALUE_BLOB);
            require(row[i].type < VALUE_TEXT || !row[i].bytes[row[i].size]);
        }
}

static void ask_sql(struct client *client)
{
    static const char sql[] = "SELECT :a, 2";
    struct statement *statement = NULL, *received = NULL;
    size_t used = 0, done = 0;

    if (client_prepare(client, sql, strlen(sql), &statement, &used) || !statement)
        return;
    require(used <= strlen(sql));
    if (!statement_execute(statement, NULL, 0))
        read_rows(statement);
    if (statement_info(statement)->parameter_count == 1)
        statement_queue(statement, &(struct value){ 0 });
    statement_run_batch(statement, &done);
    require(done <= 1);
    statement_send(statement, NULL, 0, false);
    statement_send(statement, NULL, 0, true);
    while (client_results_pending(client))
        if (!client_receive(client, &received))
            read_rows(received);
    statement_close(statement);
}

static void ask_keys(struct client *client)
{
    struct key_slots keys;

    require(client_list_keys(client, &keys) || keys.count <= KEY_SLOTS_MAX);
}

static void ask_users(struct client *client)
{
    struct user_list list = { 0 };

    for (size_t i = client_list_users(client, &list) ? 0 : list.count; i--;)
        require(strlen(list.users[i].name) <= USER_NAME_BYTES_MAX && *role_name(list.users[i].role));
    free(list.users);
}

static void ask_verification(struct client *client)
{
    struct verification verification = { 0 };

    while (!client_verify_step(client, &verification) && verification.has_more)
        ;
    verification_free(&verification);
}

static ss_status take_image(void *context, const void *bytes, size_t size, struct ss_error *error)
{
    (void)error;
    write_bytes(context, bytes, size);
    return SS_OK;
}

static void ask_image(struct client *client)
{
    struct writer image = { 0 };

    client_read_image(client, "copy", (struct image_sink){ take_image, &image });
    writer_free(&image);
}

static void ask_value(struct client *client)
{
    struct kv_value value;
    bool was_there = false;

    require(client_kv_get(client, "key", &value) || !value.bytes || !value.bytes[value.size]);
    client_kv_delete(client, "key", &was_there);
}

static void ask_as_owner(struct client *client)
{
    struct keeper_info keeper;
    struct writer policy = { 0 };
    struct secret key;
    struct share share;

    client_describe_keeper(client, &keeper);
    client_read_policy(client, &policy);
    client_read_share(client, &share);
    client_claim(client, &key);
    writer_free(&policy);
}

void try_input(struct reader input)
{
    static void (*const questions[])(struct client *) = { ask_sql,   ask_keys,  ask_users,   ask_verification,
                                                          ask_image, ask_value, ask_as_owner };
    static struct transport transport = { .exchange = exchange,
                                          .set_cancelled = set_cancelled,
                                          .close = close_transport,
                                          .expect_payload = expect_payload };
    size_t question = read_u8(&input) % COUNT_OF(questions);
    struct client *client = client_new();
    struct writer frames = { 0 };

    for (struct input_record record; take_record(&input, &record);) {
        size_t start = frame_begin(&frames, record.type);

        write_bytes(&frames, record.fields.next, record.fields.left);
        frame_end(&frames, start);
    }
    unread = reader_of(frames.bytes, frames.size);
    client->transport = &transport;
    client->url = (struct url_text){ "shm://input" };
    client->server = (struct server_info){ .url = client->url.text, .message_bytes = MIB };
    questions[question](client);
    require(!strchr(client_error(client)->message, '\033') && !strchr(client->notice, '\033'));
    client_close(client);
    writer_free(&frames);
}
