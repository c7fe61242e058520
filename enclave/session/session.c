/* session.c (trusted): cuts a session's bytes into requests. They are copied in before they are looked at. */
#include "session/session.h"

#include "common/heap.h"
#include "platform/untrusted.h"

enum {
    INPUT_ROOM = 4096,
    INPUT_CHUNK = 256 * 1024,
    OUTPUT_BACKLOG = 64 * 1024 /* no request is started while this much is waiting for the client */
};

static bool reserve_reply(struct session *session)
{
    bool reserved = writer_reserve(&session->output, 2 * (size_t)REPLY_TAIL_ROOM) != NULL;

    writer_rewind(&session->output, session->output.size);
    return reserved;
}

static bool host_cancels(struct cancel *cancel)
{
    return *((struct session *)cancel)->untrusted_cancel;
}

/* Both buffers keep this first room for good, so even with no heap left a request can be read and refused. */
struct session *session_create(const uint64_t *untrusted_cancel)
{
    struct session *session = heap_zeroed(sizeof *session);

    if (!session)
        return NULL;
    session->untrusted_cancel = untrusted_cancel;
    session->cancel.is_requested = host_cancels;
    if (reserve_reply(session) && writer_reserve(&session->input, INPUT_ROOM))
        return session;
    session_destroy(session);
    return NULL;
}

void session_disconnect(struct session *session)
{
    for (size_t i = 0; i < SESSION_QUERIES_MAX; i++) {
        if (session->queries[i])
            query_finalize(&session->queries[i]->query);
        heap_free(session->queries[i]);
        session->queries[i] = NULL;
    }
    connection_close(&session->connection);
    verification_end(&session->verification);
}

void session_destroy(struct session *session)
{
    session_disconnect(session);
    database_destroy(&session->database);
    writer_free(&session->input);
    writer_free(&session->output);
    heap_free(session);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The size of the next request with its header, or 0 until that header is in. */
static size_t next_request_size(const struct session *session)
{
    size_t waiting = session->input.size - session->input_used;

    if (waiting < WIRE_HEADER_SIZE)
        return 0;

    struct reader header = reader_of(session->input.bytes + session->input_used, waiting);
    return WIRE_HEADER_SIZE + (size_t)read_u32(&header);
}

static bool has_request(const struct session *session)
{
    size_t size = next_request_size(session);

    return size && size <= session->input.size - session->input_used;
}

static void refuse_unfinished_request(struct session *session)
{
    struct ss_error error;

    if (!reserve_reply(session))
        return; /* until the client has taken the output */
    session->bytes_to_skip = next_request_size(session) - session->input.size;
    writer_consume(&session->input, session->input.size);
    explain_no_heap(&error);
    session_refuse(session, &error);
}

static ss_status take_input(struct session *session, struct exchange *exchange)
{
    size_t size = smaller(exchange->input_size, INPUT_CHUNK);

    if (session->bytes_to_skip) {
        exchange->taken = smaller(exchange->input_size, session->bytes_to_skip);
        session->bytes_to_skip -= exchange->taken;
        return SS_OK;
    }
    if (!size || has_request(session))
        return SS_OK;

    if (!writer_reserve(&session->input, size)) {
        writer_rewind(&session->input, session->input.size);
        size = session->input.capacity - session->input.size;
    }
    if (!size)
        refuse_unfinished_request(session);
    else if (!copy_in(session->input.bytes + session->input.size, exchange->untrusted_input, size))
        return SS_INVALID;
    session->input.size += size;
    exchange->taken = size;
    return SS_OK;
}

static ss_status answer_requests(struct session *session)
{
    while (has_request(session) && session->output.size < OUTPUT_BACKLOG && reserve_reply(session)) {
        size_t size = next_request_size(session);
        struct reader request = reader_of(session->input.bytes + session->input_used, size);

        if (size > WIRE_HEADER_SIZE + (size_t)WIRE_PAYLOAD_MAX)
            return SS_INVALID;
        read_u32(&request);
        enum frame_type type = read_u8(&request);
        session_answer(session, type, &request);
        session->input_used += size;
    }
    if (!has_request(session)) {
        writer_consume(&session->input, session->input_used);
        session->input_used = 0;
    }
    return next_request_size(session) > WIRE_HEADER_SIZE + (size_t)WIRE_PAYLOAD_MAX ? SS_INVALID : SS_OK;
}

static ss_status give_output(struct session *session, struct exchange *exchange)
{
    size_t size = smaller(session->output.size - session->output_sent, exchange->output_capacity);

    if (size && !copy_out(exchange->untrusted_output, session->output.bytes + session->output_sent, size))
        return SS_INVALID;
    exchange->given = size;
    session->output_sent += size;
    if (session->output_sent == session->output.size) {
        writer_consume(&session->output, session->output_sent);
        session->output_sent = 0;
    }
    return SS_OK;
}

/* After a failure the stream cannot be trusted to be in step, so the session can only be closed. */
ss_status session_exchange(struct session *session, struct exchange *exchange)
{
    ss_status status = session->broken ? SS_INVALID : take_input(session, exchange);

    if (!status && !(status = answer_requests(session)))
        status = give_output(session, exchange);
    session->broken = status != SS_OK;
    return status;
}
