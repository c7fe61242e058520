/* stream.h (untrusted): whole messages from a client, and buffered replies to it. While a reply cannot be
 * sent, requests are still taken in, so a client that writes a long pipeline before it reads does not
 * deadlock. Without a socket, the input is what `ahead` was given, and the output is dropped. */
#pragma once

#include "proxy/fault.h"

struct pg_stream {
    int socket;           /* it blocks; or -1 */
    uint64_t deadline;    /* for input, or NEVER */
    size_t message_limit; /* on a message's fields */
    struct writer input;
    size_t taken;        /* of the input */
    struct writer ahead; /* what came while the last message, which points into the input, was in use */
    struct writer output;
    bool has_ended; /* no more will come */
    bool is_broken; /* no more can be sent */
};

struct pg_message {
    char type;
    struct reader fields; /* valid until the next message is taken */
};

/* False at the end, with a fault unless the client has just gone. The first messages have no type. */
bool pg_stream_take(struct pg_stream *stream, bool has_type, struct pg_message *message,
                    struct pg_fault *fault);
/* Waits for the next message's type; 0 at the end. No client waits for a reply before its Sync or Flush. */
char pg_stream_peek(struct pg_stream *stream);
/* Both are false once the client cannot be reached. */
bool pg_stream_flush(struct pg_stream *stream);
bool pg_stream_flush_if_full(struct pg_stream *stream);
/* Leaves the socket open. */
void pg_stream_free(struct pg_stream *stream);
