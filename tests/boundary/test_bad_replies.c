/* A client whose server is a recording of the enclave's replies, changed or cut short. */
#include <stdlib.h>

#include "client/internal.h"
#include "support/sql.h"

static struct writer recording;

static struct player {
    struct transport transport;
    struct reader left;
    size_t piece; /* the most that it gives at a time */
} player;

static ss_status play(struct transport *transport, struct transfer *transfer, struct ss_error *error)
{
    size_t size = player.left.left < player.piece ? player.left.left : player.piece;

    (void)transport;
    if ((transfer->sent = transfer->send_size))
        return SS_OK;
    transfer->received = size < transfer->receive_capacity ? size : transfer->receive_capacity;
    read_into(&player.left, transfer->to_receive, transfer->received);
    return size ? SS_OK : ss_fail(error, SS_HOST, "hung up");
}

static void ignore_cancel(struct transport *transport, bool cancelled)
{
    (void)transport, (void)cancelled;
}

static void stop_playing(struct transport *transport)
{
    (void)transport;
}

static struct client *client_of(const uint8_t *replies, size_t size, size_t piece)
{
    struct client *client = client_new();

    player = (struct player){ { .exchange = play, .set_cancelled = ignore_cancel, .close = stop_playing },
                              reader_of(replies, size),
                              piece };
    client->transport = &player.transport;
    client->url = (struct url_text){ "shm://recording" };
    client->server = (struct server_info){ .url = client->url.text, .message_bytes = 4096 };
    return client;
}

static ss_status (*real_exchange)(struct transport *, struct transfer *, struct ss_error *);

static ss_status record(struct transport *transport, struct transfer *transfer, struct ss_error *error)
{
    ss_status status = real_exchange(transport, transfer, error);

    write_bytes(&recording, transfer->to_receive, transfer->received);
    return status;
}

/* What every caller takes for granted. */
static size_t read_all(struct statement *statement)
{
    const struct value *row = NULL;
    size_t rows = 0;

    for (; !statement_next(statement, &row) && row; rows++) {
        for (size_t i = 0; i < statement_info(statement)->column_count; i++) {
            assert_in_range(strlen(statement_info(statement)->columns[i].name), 0, recording.size);
            assert_in_range(row[i].type, VALUE_NULL, VALUE_BLOB);
            assert_true(row[i].type < VALUE_TEXT || !row[i].bytes[row[i].size]);
        }
    }
    return rows;
}

/* Returns how many things went well. */
static size_t converse(struct client *client)
{
    static const char sql[] = "SELECT :a, 1.5, 'text', x'00' UNION ALL SELECT 1, 2, 3, NULL";
    struct statement *statement = NULL, *received = NULL;
    size_t done = 0, good = !client_run(client, "PRAGMA mmap_size = 1; -- a notice");

    if (client_run(client, "SELECT nothing_here") == SS_SQL)
        assert_in_range(client_error(client)->offset + 1, 0, sizeof "SELECT nothing_here");
    assert_null(strchr(client_error(client)->message, '\033'));
    assert_null(strchr(client->notice, '\033'));
    if (client_prepare(client, sql, strlen(sql), &statement, NULL) || !statement)
        return good;
    good += statement_execute(statement, NULL, 0) ? 0 : read_all(statement);
    if (statement_info(statement)->parameter_count == 1)
        assert_ok(statement_queue(statement, &(struct value){ 0 }));
    good += !statement_run_batch(statement, &done);
    assert_in_range(done, 0, 1);
    statement_send(statement, NULL, 0, false);
    statement_send(statement, NULL, 0, true);
    while (client_results_pending(client))
        good += client_receive(client, &received) ? 0 : read_all(received);
    statement_close(statement);
    return good;
}

static size_t converse_with(const uint8_t *replies, size_t size, size_t piece)
{
    struct client *client = client_of(replies, size, piece);
    size_t good = converse(client);

    client_close(client);
    return good;
}

TEST(no_changed_or_missing_byte_leads_the_client_astray)
{
    const uint8_t values[] = { 0, 1, 2, 3, 4, 5, 6, 7, '\033', 128, 129, 255 };
    struct client *real = open_client(NULL, 0);

    real_exchange = real->transport->exchange;
    real->transport->exchange = record;
    assert_int_equal(converse(real), 8);
    real->transport->exchange = real_exchange;
    client_close(real);
    assert_int_equal(converse_with(recording.bytes, recording.size, 1), 8);
    assert_int_equal(converse_with(recording.bytes, recording.size, SIZE_MAX), 8);
    for (size_t at = 0; at < recording.size; at++) {
        uint8_t original = recording.bytes[at];

        assert_in_range(converse_with(recording.bytes, at, SIZE_MAX), 0, 7);
        for (size_t i = 0; i < sizeof values; i++) {
            recording.bytes[at] = values[i];
            converse_with(recording.bytes, recording.size, 100);
        }
        recording.bytes[at] = original;
    }
    writer_free(&recording);
}

static void end_reply(struct writer *reply)
{
    const uint8_t end[1 + 1 + 3 * 8] = { ITEM_END };

    write_bytes(reply, end, sizeof end);
    frame_end(reply, 0);
}

static struct client *ask_for_users(const struct writer *reply, struct user_list *users, ss_status expected)
{
    struct client *client = client_of(reply->bytes, reply->size, SIZE_MAX);

    assert_int_equal(client_request(client, frame_begin(&client->requests, FRAME_LIST_USERS),
                                    (struct answer){ .users = users }),
                     expected);
    return client;
}

TEST(names_are_disarmed_and_roles_checked)
{
    for (int role = ROLE_LAST; role <= ROLE_LAST + 1; role++) {
        const uint8_t rest[2 + PUBLIC_KEY_BYTES + 8] = { (uint8_t)role, CREDENTIAL_KEY };
        struct writer reply = { 0 };
        struct user_list list = { 0 };

        frame_begin(&reply, FRAME_REPLY);
        write_u8(&reply, ITEM_USER);
        write_text(&reply, "\033]0;a\a\xe0\x82\x9b");
        write_bytes(&reply, rest, sizeof rest);
        end_reply(&reply);
        client_close(ask_for_users(&reply, &list, role == ROLE_LAST ? SS_OK : SS_INVALID));
        assert_string_equal(list.users[0].name, "?]0;a????");
        free(list.users);
        writer_free(&reply);
    }
}

TEST(only_a_silent_end_leaves_a_change_in_doubt)
{
    struct writer goodbye = { 0 };

    frame_begin(&goodbye, FRAME_GOODBYE);
    write_error(&goodbye, &(struct ss_error){ .status = SS_BUSY, .message = "too\033 many" });
    frame_end(&goodbye, 0);
    for (size_t size = goodbye.size - 1; size <= goodbye.size; size++) {
        struct client *client = client_of(goodbye.bytes, size, SIZE_MAX);
        bool is_whole = size == goodbye.size;

        for (int attempt = 0; attempt < 2; attempt++) {
            assert_int_equal(client_rotate_key(client, 0), is_whole ? SS_BUSY : SS_HOST);
            assert_contains(client_error(client)->message, is_whole ? "too? many" : "not known whether");
        }
        assert_true(client_is_lost(client) && client_outcome_is_unknown(client) != is_whole);
        client_close(client);
    }
    writer_free(&goodbye);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_changed_or_missing_byte_leads_the_client_astray),
        cmocka_unit_test(names_are_disarmed_and_roles_checked),
        cmocka_unit_test(only_a_silent_end_leaves_a_change_in_doubt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
