/* exchange.c (untrusted): requests out and replies in, as frames. Replies are received all the while that
 * requests are sent, so neither side can wait for the other, however many there are. */
#include <stdio.h>
#include <string.h>

#include "client/internal.h"

enum {
    LEAST_RECEIVE = 1024, /* enough for most replies; a buffer that has grown takes more */
    LARGE_REPLY = 16 * 1024,
    FIELD_OVERHEAD = 16 /* more than the kind, lengths and NULs of a secret and a string */
};

/* All the room is taken first, because a buffer that grows leaves a copy behind. */
static void write_wiped(struct client *client, uint8_t kind, const void *bytes, size_t size,
                        size_t size_after)
{
    writer_reserve(&client->requests, size + size_after + FIELD_OVERHEAD);
    write_u8(&client->requests, kind);
    write_string(&client->requests, bytes, size);
    client->requests_hold_secret = true;
}

void client_write_secret(struct client *client, const struct secret *secret, size_t text_size)
{
    write_wiped(client, (uint8_t)secret->kind, secret->bytes, secret->size, text_size);
}

void client_write_credential(struct client *client, enum credential_kind kind, const void *bytes, size_t size)
{
    write_wiped(client, (uint8_t)kind, bytes, size, 0);
}

static void drop_requests(struct client *client, size_t start)
{
    if (client->requests_hold_secret && client->requests.bytes)
        explicit_bzero(client->requests.bytes + start, client->requests.size - start);
    client->requests_hold_secret = false;
    writer_rewind(&client->requests, start);
    writer_consume(&client->requests, 0);
}

static ss_status report_loss(struct client *client)
{
    client->state.in_transaction = false;
    return (client->error = client->loss).status;
}

/* The client's error says how. Unless the server said goodbye, nobody knows what it did last. Nor does a
 * server that was fenced while it waited for its keeper. */
static ss_status lose(struct client *client, bool said_goodbye)
{
    size_t length = strlen(client->error.message);

    client->loss = client->error;
    client->outcome_is_unknown = client_server(client) && client->awaits_commit &&
                                 (!said_goodbye || client->error.status == SS_VIOLATION);
    if (client->outcome_is_unknown)
        snprintf(client->loss.message + length, SS_MESSAGE_MAX - length,
                 ". It is not known whether the last change was committed: look before you repeat it");
    else if (client_server(client) && client->state.in_transaction && !said_goodbye)
        snprintf(client->loss.message + length, SS_MESSAGE_MAX - length, "; the transaction was rolled back");
    return report_loss(client);
}

ss_status client_reject_reply(struct client *client)
{
    client->inbox.taken = client->inbox.whole;
    ss_fail(&client->error, SS_INVALID, "the %s's reply is malformed",
            client->url.text[0] ? "server" : "enclave");
    return lose(client, false);
}

static ss_status read_goodbye(struct client *client, struct reader *fields)
{
    client_read_error(client, fields);
    return reader_finished(fields) ? lose(client, true) : client_reject_reply(client);
}

/* Counts the replies that have become whole, and tells how many bytes the next one is known to lack. */
static ss_status count_replies(struct client *client, size_t *missing)
{
    struct inbox *inbox = &client->inbox;

    *missing = 0;
    while (client->unanswered && inbox->frames.size - inbox->whole >= WIRE_HEADER_SIZE) {
        struct reader frame =
            reader_of(inbox->frames.bytes + inbox->whole, inbox->frames.size - inbox->whole);
        size_t size = read_u32(&frame);
        enum frame_type type = read_u8(&frame);

        if (size > WIRE_PAYLOAD_MAX || (type != FRAME_REPLY && type != FRAME_GOODBYE))
            return client_reject_reply(client);
        if (size > frame.left) {
            *missing = size - frame.left;
            break;
        }
        frame.left = size;
        if (type == FRAME_GOODBYE)
            return read_goodbye(client, &frame);
        inbox->newest = inbox->whole;
        inbox->whole += WIRE_HEADER_SIZE + size;
        client->unanswered--;
    }
    return SS_OK;
}

/* A size that the peer has only claimed is not allocated at once. */
static bool offer_room(struct writer *frames, size_t missing, struct transfer *transfer)
{
    size_t most = frames->size + 4 * (size_t)LARGE_REPLY, wanted = missing < most ? missing : most;

    transfer->to_receive = writer_reserve(frames, wanted ? wanted : LEAST_RECEIVE);
    transfer->receive_capacity = frames->capacity - frames->size;
    return transfer->to_receive;
}

/* An enclave in this process polls the flag. A server is told, once for all the requests so far. */
static bool pass_on_cancel(struct client *client)
{
    if (client->cancelled && !client->has_sent_cancel && client->unanswered && client_server(client)) {
        frame_end(&client->requests, frame_begin(&client->requests, FRAME_CANCEL));
        client->has_sent_cancel = true;
    }
    return !client->requests.failed;
}

static ss_status send_with_payload(struct client *client, size_t *sent)
{
    struct reader payload = client->payload_to_send;

    client->payload_to_send.left = 0;
    *sent = client->requests.size;
    return client->transport->send_with_payload(client->transport, reader_of(client->requests.bytes, *sent),
                                                payload, &client->error);
}

static ss_status move_bytes(struct client *client, size_t missing, size_t *sent)
{
    struct transfer transfer = { 0 };

    if (client->payload_to_send.left)
        return send_with_payload(client, sent);
    if (!pass_on_cancel(client) ||
        (client->unanswered && !offer_room(&client->inbox.frames, missing, &transfer)))
        return client_out_of_memory(client);
    transfer.send_size = client->requests.size - *sent;
    transfer.to_send = transfer.send_size ? client->requests.bytes + *sent : NULL;
    if (client->transport->exchange(client->transport, &transfer, &client->error))
        return client->error.status;
    *sent += transfer.sent;
    client->inbox.frames.size += transfer.received;
    return SS_OK;
}

/* Sends every request, and goes on until no more than `most_unanswered` lack their reply. */
static ss_status transfer_until(struct client *client, size_t most_unanswered)
{
    size_t sent = 0, missing = 0;
    ss_status status = client_is_lost(client) ? report_loss(client) : SS_OK;

    while (!status && !(status = count_replies(client, &missing)) &&
           (sent < client->requests.size || client->unanswered > most_unanswered))
        if (move_bytes(client, missing, &sent))
            status = lose(client, false);
    drop_requests(client, 0);
    return status;
}

/* A goodbye may come in its place, so a reply counts as owed meanwhile. */
ss_status client_await_payload(struct client *client, const struct arrival *arrival, size_t size)
{
    size_t sent = 0, missing = 0;
    ss_status status = SS_OK;

    client->unanswered = 1;
    while (!status && (arrival->size != size || arrival->bytes->size < size)) {
        client->has_sent_cancel = true; /* there is nothing left to cancel */
        if (arrival->size && arrival->size != size)
            status =
                ss_fail(&client->error, SS_VIOLATION,
                        "integrity violation: a payload's size was changed on its way, so the connection was "
                        "ended. Suspect the network or the server's host");
        else if (count_replies(client, &missing))
            break;
        else if (!client->unanswered)
            return client_reject_reply(client);
        else
            status =
                arrival->bytes->failed ? client_out_of_memory(client) : move_bytes(client, missing, &sent);
    }
    client->unanswered = 0;
    return status ? lose(client, false) : client_is_lost(client) ? client->error.status : SS_OK;
}

ss_status client_flush(struct client *client)
{
    return transfer_until(client, SIZE_MAX);
}

size_t client_request_limit(const struct client *client)
{
    return client_server(client) ? client->server.message_bytes : WIRE_PAYLOAD_MAX;
}

static ss_status check_request(struct client *client, size_t start)
{
    if (client_is_lost(client))
        return report_loss(client);
    if (client->requests.size - start <= WIRE_HEADER_SIZE + client_request_limit(client))
        return client->requests.failed ? client_out_of_memory(client) : SS_OK;
    return ss_fail(&client->error, SS_INVALID, "a statement with its values can be %s at most%s",
                   format_size(client_request_limit(client)).text,
                   client_server(client) ? ", which is this server's limit on messages" : "");
}

static bool changes_something(enum frame_type type)
{
    return type == FRAME_ADD_KEY || type == FRAME_ROTATE_KEY || type == FRAME_ADD_USER ||
           type == FRAME_REMOVE_USER || type == FRAME_CLAIM || type == FRAME_KV_PUT ||
           type == FRAME_KV_PUT_PAYLOAD || type == FRAME_KV_DELETE;
}

ss_status client_submit(struct client *client, size_t start, bool may_commit)
{
    if (check_request(client, start)) {
        drop_requests(client, start);
        return client->error.status;
    }

    enum frame_type type = client->requests.bytes[start + WIRE_HEADER_SIZE - 1];

    frame_end(&client->requests, start);
    client->awaits_commit =
        (client->awaits_commit && client->unanswered) || may_commit || changes_something(type);
    client->unanswered += type != FRAME_FINISH;
    client->has_sent_cancel = false;
    return SS_OK;
}

/* A large reply that is alone in the inbox changes hands instead of being copied. */
static ss_status hand_out(struct client *client, size_t start, struct writer *reply, struct reader *items)
{
    struct inbox *inbox = &client->inbox;
    struct reader header = reader_of(inbox->frames.bytes + start, WIRE_HEADER_SIZE);
    size_t size = WIRE_HEADER_SIZE + (size_t)read_u32(&header);

    writer_rewind(reply, 0);
    writer_consume(reply, 0);
    if (size == inbox->frames.size && size >= LARGE_REPLY) {
        struct writer spare = *reply;

        *reply = inbox->frames;
        *inbox = (struct inbox){ .frames = spare };
    } else {
        write_bytes(reply, inbox->frames.bytes + start, size);
        if (start == inbox->taken) {
            inbox->taken += size;
        } else {
            memmove(inbox->frames.bytes + start, inbox->frames.bytes + start + size,
                    inbox->frames.size - start - size);
            inbox->frames.size -= size;
            inbox->whole -= size;
        }
    }
    if (inbox->taken > inbox->frames.size / 2) {
        writer_consume(&inbox->frames, inbox->taken);
        inbox->whole -= inbox->taken;
        inbox->taken = 0;
    }
    if (reply->failed) {
        client_out_of_memory(client);
        return lose(client, false);
    }
    *items = reader_of(reply->bytes + WIRE_HEADER_SIZE, size - WIRE_HEADER_SIZE);
    return SS_OK;
}

ss_status client_take_oldest(struct client *client, struct writer *reply, struct reader *items)
{
    if (client->inbox.taken == client->inbox.whole)
        transfer_until(client, client->unanswered - 1);
    if (client->inbox.taken == client->inbox.whole)
        return report_loss(client);
    return hand_out(client, client->inbox.taken, reply, items);
}

ss_status client_take_newest(struct client *client, struct writer *reply, struct reader *items)
{
    if (transfer_until(client, 0))
        return client->error.status;
    return hand_out(client, client->inbox.newest, reply, items);
}

ss_status client_call(struct client *client, size_t start, bool may_commit, struct writer *reply,
                      struct reader *items)
{
    if (client_results_pending(client)) {
        drop_requests(client, start);
        return client_refuse_in_pipeline(client);
    }
    return client_submit(client, start, may_commit) ? client->error.status
                                                    : client_take_newest(client, reply, items);
}
