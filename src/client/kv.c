#include "client/kv.h"

#include <string.h>

#include <openssl/rand.h>

#include "client/internal.h"

void client_kv_leave_encryption_to_server(struct client *client)
{
    client->kv.server_encrypts = true;
}

void client_kv_free(struct client *client)
{
    payload_cipher_free(&client->kv.cipher);
    writer_free(&client->kv.reply);
    writer_free(&client->kv.value);
}

/* Leaves `items` at what follows the first, whose type it stores. */
static ss_status call(struct client *client, size_t start, struct reader *items, enum reply_item *item)
{
    if (client_call(client, start, false, &client->kv.reply, items))
        return client->error.status;
    *item = read_u8(items);
    return SS_OK;
}

static ss_status call_for_status(struct client *client, size_t start)
{
    struct reader items;
    enum reply_item item = ITEM_END;

    return call(client, start, &items, &item) ? client->error.status : client_end_reply(client, item, &items);
}

/* To a server that has no such store, a payload would look like forged traffic. */
static ss_status greet(struct client *client)
{
    if (!client_server(client))
        return ss_fail(
            &client->error, SS_INVALID,
            "the key-value store lives in a server's memory: run `sqlshield serve` on the database");
    if (client->kv.has_greeted)
        return SS_OK;

    ss_status status = call_for_status(client, frame_begin(&client->requests, FRAME_KV_GREET));
    if (status == SS_INVALID && !client_is_lost(client) && !client_results_pending(client))
        return ss_fail(&client->error, SS_INVALID, "the server at %s has no key-value store: upgrade it",
                       client->url.text);
    client->kv.has_greeted = !status;
    return status;
}

static ss_status check_ready(struct client *client, const char *key)
{
    if (!*key || strlen(key) > KV_KEY_BYTES_MAX)
        return ss_fail(&client->error, SS_INVALID, "a key has 1 to %d bytes, not %zu", KV_KEY_BYTES_MAX,
                       strlen(key));
    client_start_afresh(client);
    return greet(client)                                ? client->error.status
           : payload_cipher_prepare(&client->kv.cipher) ? SS_OK
                                                        : client_out_of_memory(client);
}

static size_t begin_request(struct client *client, enum frame_type type, const char *key)
{
    size_t start = frame_begin(&client->requests, type);

    write_text(&client->requests, key);
    return start;
}

static uint8_t *fresh_room(struct writer *buffer, size_t size)
{
    writer_rewind(buffer, 0);
    return writer_reserve(buffer, size + 1);
}

static ss_status put_payload(struct client *client, const char *key, const void *value, size_t size)
{
    struct payload_secret secret;
    /* Not in kv.value, where the caller's value may be. */
    uint8_t *payload = fresh_room(&client->kv.reply, size);

    if (!payload || RAND_priv_bytes(secret.key, sizeof secret.key) != 1 ||
        !payload_seal(&client->kv.cipher, &secret, value, payload, size))
        return client_out_of_memory(client);

    size_t start = begin_request(client, FRAME_KV_PUT_PAYLOAD, key);
    write_u32(&client->requests, (uint32_t)size);
    write_bytes(&client->requests, &secret, sizeof secret);
    client->payload_to_send = reader_of(payload, size);

    ss_status status = call_for_status(client, start);
    client->payload_to_send.left = 0;
    return status;
}

ss_status client_kv_put(struct client *client, const char *key, const void *value, size_t size)
{
    if (size > KV_VALUE_BYTES_MAX)
        return ss_fail(&client->error, SS_INVALID,
                       "a value can be %s at most: split it up, or keep it in a table",
                       format_size(KV_VALUE_BYTES_MAX).text);
    if (check_ready(client, key))
        return client->error.status;
    if (size > KV_SMALL_BYTES_MAX && !client->kv.server_encrypts)
        return put_payload(client, key, value, size);

    size_t start = begin_request(client, FRAME_KV_PUT, key);
    write_string(&client->requests, value, size);
    return call_for_status(client, start);
}

static ss_status report_payload(struct client *client)
{
    bool is_logged = !call_for_status(client, frame_begin(&client->requests, FRAME_KV_REPORT));

    return ss_fail(
        &client->error, SS_VIOLATION,
        "integrity violation: the value that came is not the one that was stored, but a changed, swapped "
        "or stale one. %s. Suspect the server's host, the network or whoever put it; then put it again",
        is_logged ? "It is reported to the server's violation log" : "The server took no report of it");
}

static ss_status take_payload(struct client *client, struct reader *items, struct arrival *arrival)
{
    struct payload_secret secret;
    size_t size = read_u32(items);

    read_into(items, &secret, sizeof secret);

    ss_status status = client_end_reply(client, read_u8(items), items);
    if (status || (status = client_await_payload(client, arrival, size)))
        return status;
    status = payload_open(&client->kv.cipher, &secret, arrival->bytes->bytes, arrival->bytes->bytes, size);
    return status == SS_VIOLATION ? report_payload(client) : status ? client_out_of_memory(client) : SS_OK;
}

static ss_status take_value(struct client *client, struct reader *items)
{
    size_t size = read_u32(items);
    const uint8_t *bytes = read_bytes(items, size);

    if (bytes)
        write_bytes(&client->kv.value, bytes, size);
    return client_end_reply(client, read_u8(items), items);
}

static ss_status get(struct client *client, size_t start, struct arrival *arrival, bool *is_found)
{
    struct reader items;
    enum reply_item item = ITEM_END;

    if (call(client, start, &items, &item))
        return client->error.status;
    if (item == ITEM_PAYLOAD) {
        *is_found = true;
        return take_payload(client, &items, arrival);
    }
    if (arrival->size) /* no payload was due */
        return client_await_payload(client, arrival, 0);
    *is_found = item == ITEM_VALUE;
    return *is_found ? take_value(client, &items) : client_end_reply(client, item, &items);
}

ss_status client_kv_get(struct client *client, const char *key, struct kv_value *value)
{
    struct writer *buffer = &client->kv.value;
    struct arrival arrival = { buffer, 0 };
    bool is_found = false;

    *value = (struct kv_value){ 0 };
    if (check_ready(client, key))
        return client->error.status;

    /* The key may be the last value. */
    size_t start = begin_request(client, FRAME_KV_GET, key);
    write_u8(&client->requests, !client->kv.server_encrypts);
    writer_rewind(buffer, 0);
    client->transport->expect_payload(client->transport, &arrival);

    ss_status status = get(client, start, &arrival, &is_found);
    client->transport->expect_payload(client->transport, NULL);
    if (status || !is_found)
        return status;
    write_u8(buffer, 0);
    if (buffer->failed)
        return client_out_of_memory(client);
    *value = (struct kv_value){ buffer->bytes, buffer->size - 1 };
    return SS_OK;
}

ss_status client_kv_delete(struct client *client, const char *key, bool *was_there)
{
    struct reader items;
    enum reply_item item = ITEM_END;

    *was_there = false;
    if (check_ready(client, key) || call(client, begin_request(client, FRAME_KV_DELETE, key), &items, &item))
        return client->error.status;
    *was_there = item == ITEM_DELETED;
    return client_end_reply(client, *was_there ? read_u8(&items) : item, &items);
}
