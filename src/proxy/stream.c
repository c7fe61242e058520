#include "proxy/stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "common/settings.h"
#include "link/clock.h"
#include "link/network.h"
#include "proxy/message.h"

enum {
    RECEIVE_BYTES = 16 * 1024,
    FULL_OUTPUT_BYTES = 32 * 1024,
    AHEAD_BYTES_MAX = 64 * 1024 * 1024
};

static short await(const struct pg_stream *stream, short events)
{
    struct pollfd file = { .fd = stream->socket, .events = events };

    while (poll(&file, 1, milliseconds_until(stream->deadline)) < 0 && errno == EINTR)
        ;
    return file.revents;
}

static bool receive(struct pg_stream *stream, struct writer *buffer)
{
    uint8_t *room = writer_reserve(buffer, RECEIVE_BYTES);
    ssize_t size = 0;

    if (room && stream->socket >= 0 && !stream->has_ended &&
        (stream->deadline == NEVER || await(stream, POLLIN)))
        while ((size = recv(stream->socket, room, buffer->capacity - buffer->size, 0)) < 0 && errno == EINTR)
            ;
    if (size > 0)
        buffer->size += (size_t)size;
    else
        stream->has_ended = true;
    return size > 0;
}

/* The buffer grows as bytes come, never by a size that the client has only claimed. */
static bool gather(struct pg_stream *stream, size_t size, struct pg_fault *fault)
{
    struct writer *input = &stream->input;

    if (input->size - stream->taken >= size)
        return true;
    writer_consume(input, stream->taken);
    stream->taken = 0;
    if (stream->ahead.size) {
        write_bytes(input, stream->ahead.bytes, stream->ahead.size);
        writer_consume(&stream->ahead, stream->ahead.size);
    }
    while (input->size < size && receive(stream, input))
        ;
    if (input->failed || stream->ahead.failed)
        return pg_fail_for_memory(fault);
    if (input->size < size && clock_now() >= stream->deadline)
        return pg_fail_fatally(fault, PG_CANCELLED,
                               "the login took too long: log in at once, or raise the proxy's "
                               "--handshake-time");
    return input->size >= size;
}

bool pg_stream_take(struct pg_stream *stream, bool has_type, struct pg_message *message,
                    struct pg_fault *fault)
{
    size_t header_size = (size_t)has_type + PG_SIZE_BYTES;

    if (!gather(stream, header_size, fault))
        return false;

    struct reader header = reader_of(stream->input.bytes + stream->taken, header_size);

    message->type = (char)(has_type ? read_u8(&header) : 0);

    size_t size = pg_read_u32(&header);

    if (size < PG_SIZE_BYTES)
        return pg_fail_fatally(fault, PG_PROTOCOL_VIOLATION, "a message's size is less than 4");
    size -= PG_SIZE_BYTES;
    if (size > stream->message_limit)
        return pg_fail_fatally(fault, PG_PAST_LIMIT, "a message of %zu bytes is past the limit of %s", size,
                               format_size(stream->message_limit).text);
    if (!gather(stream, header_size + size, fault))
        return false;
    message->fields = reader_of(stream->input.bytes + stream->taken + header_size, size);
    stream->taken += header_size + size;
    return true;
}

char pg_stream_peek(struct pg_stream *stream)
{
    if (stream->taken < stream->input.size)
        return (char)stream->input.bytes[stream->taken];
    return (char)(stream->ahead.size || receive(stream, &stream->ahead) ? stream->ahead.bytes[0] : 0);
}

static bool await_room(struct pg_stream *stream)
{
    bool takes_more = !stream->has_ended && stream->deadline == NEVER && stream->ahead.size < AHEAD_BYTES_MAX;
    short events = await(stream, (short)(POLLOUT | (takes_more ? POLLIN : 0)));

    if (events & POLLIN)
        receive(stream, &stream->ahead);
    return events;
}

bool pg_stream_flush(struct pg_stream *stream)
{
    struct writer *output = &stream->output;

    stream->is_broken |= output->failed;
    for (size_t sent = 0; sent < output->size && stream->socket >= 0 && !stream->is_broken;) {
        ssize_t size =
            send(stream->socket, output->bytes + sent, output->size - sent, MSG_NOSIGNAL | MSG_DONTWAIT);

        if (size >= 0)
            sent += (size_t)size;
        else
            stream->is_broken = !is_transient(errno) || !await_room(stream);
    }
    writer_consume(output, output->size);
    return !stream->is_broken;
}

bool pg_stream_flush_if_full(struct pg_stream *stream)
{
    return stream->output.size < FULL_OUTPUT_BYTES ? !stream->is_broken : pg_stream_flush(stream);
}

void pg_stream_free(struct pg_stream *stream)
{
    writer_free(&stream->input);
    writer_free(&stream->ahead);
    writer_free(&stream->output);
}
