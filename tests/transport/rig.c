#include "transport/rig.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 100000
};

struct url rig_url;

static void succeed(ss_status status, const struct ss_error *error)
{
    if (status)
        fail_msg("%s", error->message);
}

void rig_restart(struct rig *rig, struct hub_settings settings)
{
    struct ss_error error;

    hub_destroy(rig->hub);
    free(rig->echo);
    *rig = (struct rig){ .url = rig_url };
    succeed(hub_create(&settings, &rig->hub, &error), &error);
    rig->board = hub_board(rig->hub);
    rig->echo = echo_create(rig->board);
    succeed(hub_listen(rig->hub, &rig->url, &error), &error);
    succeed(hub_start(rig->hub, &rig->echo->engine, &error), &error);
}

int rig_set_up(void **state)
{
    static struct rig rig;

    rig_restart(&rig, (struct hub_settings){ .workers = 3, .links = LINKS_MAX });
    *state = &rig;
    return 0;
}

int rig_tear_down(void **state)
{
    struct rig *rig = *state;

    hub_destroy(rig->hub);
    free(rig->echo);
    *rig = (struct rig){ 0 };
    return 0;
}

struct url url_of(const char *text)
{
    struct ss_error error;
    struct url url;

    succeed(url_parse(text, &url, &error), &error);
    return url;
}

struct link *connect_to(const struct rig *rig)
{
    struct ss_error error;
    struct link *link;

    succeed(link_connect(&rig->url, PATIENCE_MILLISECONDS, &link, &error), &error);
    return link;
}

uint64_t connections_of(const struct rig *rig)
{
    return hub_counts(rig->hub).connections[rig->url.kind];
}

void assert_mentions(const struct ss_error *error, const char *words)
{
    if (!strstr(error->message, words))
        fail_msg("\"%s\" does not mention \"%s\"", error->message, words);
}

static uint8_t byte_at(const struct stream *stream, uint64_t position)
{
    return (uint8_t)((position + (stream->seed << 40)) * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

bool stream_send(struct stream *stream, uint64_t size)
{
    uint8_t bytes[PIECE_BYTES];
    size_t sent;

    size = size < sizeof bytes ? size : sizeof bytes;
    for (size_t i = 0; i < size; i++)
        bytes[i] = byte_at(stream, stream->sent + i);
    if (stream->link->send(stream->link, bytes, size, &sent, &stream->error))
        return false;
    stream->sent += sent;
    return true;
}

bool stream_receive(struct stream *stream, uint64_t size)
{
    uint8_t bytes[PIECE_BYTES];
    size_t received;

    if (stream->link->receive(stream->link, bytes, size < sizeof bytes ? size : sizeof bytes, &received,
                              &stream->error))
        return false;
    for (size_t i = 0; i < received; i++, stream->received++)
        if (bytes[i] != byte_at(stream, stream->received))
            return !ss_fail(&stream->error, SS_INVALID, "a byte came back changed");
    return true;
}

bool stream_echo(struct stream *stream, uint64_t size, size_t piece)
{
    uint64_t end = stream->sent + size, deadline = deadline_after(PATIENCE_MILLISECONDS);

    while (stream->received < end) {
        uint64_t left = end - stream->sent, before = stream->sent + stream->received;

        if ((left > 0 && !stream_send(stream, left < piece ? left : piece)) || !stream_receive(stream, piece))
            return false;
        if (stream->sent + stream->received > before)
            continue;
        stream->link->wait(stream->link, LINK_READABLE | (left > 0 ? LINK_WRITABLE : 0),
                           milliseconds_until(deadline));
        if (clock_now() >= deadline)
            return !ss_fail(&stream->error, SS_HOST, "the stream stood still");
    }
    return true;
}

/* The first link's engine waits for room, or is held, and its requests can go no further. */
static bool is_full(const struct rig *rig)
{
    const struct ring_pair *rings = &rig->board->rings[0];

    return (rig->echo->held || rig->board->links[0].seen_read != IGNORE_RING) &&
           rings->requests.written - rings->requests.read > RING_BYTES / 2;
}

void fill(const struct rig *rig, struct stream *stream)
{
    uint64_t deadline = deadline_after(PATIENCE_MILLISECONDS), before;

    do {
        before = stream->sent;
        stream->link->wait(stream->link, LINK_WRITABLE, 10);
        assert_true(stream_send(stream, RING_BYTES));
        assert_true(clock_now() < deadline);
    } while (stream->sent > before || !is_full(rig));
}

void send_text(struct link *link, const char *text)
{
    struct ss_error error;
    size_t sent;

    succeed(link->send(link, text, strlen(text), &sent, &error), &error);
    assert_int_equal(sent, strlen(text));
}

void assert_last_words(struct link *link, const char *words)
{
    uint64_t deadline = deadline_after(PATIENCE_MILLISECONDS);
    struct ss_error error;
    char heard[64] = "";
    size_t size = 0, received;

    while (!link->receive(link, heard + size, sizeof heard - 1 - size, &received, &error)) {
        size += received;
        link->wait(link, LINK_READABLE, milliseconds_until(deadline));
        assert_true(clock_now() < deadline);
    }
    assert_string_equal(heard, words);
    assert_int_equal(error.status, SS_HOST);
    assert_mentions(&error, "closed the connection");
}

void assert_serves(const struct rig *rig)
{
    struct stream stream = { .link = connect_to(rig), .seed = 99 };

    assert_true(stream_echo(&stream, 1000, 1000));
    stream.link->close(stream.link);
}
