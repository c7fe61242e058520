/* internal.h (untrusted): what client.c and statement.c share. */
#pragma once

#include "client/client.h"
#include "transport/transport.h"

struct client {
    struct transport *transport;
    struct writer requests; /* not yet sent */
    struct ss_error error;
    struct client_state state;
    bool lost; /* the transport failed, and `error` says how */
    bool has_notice;
    char notice[SS_MESSAGE_MAX];
};

/* Sends the request that frame_begin started at `start`, with any before it. With `reply`, waits for the
 * answer, stores it there and points `items` at its items. */
ss_status client_send(struct client *client, size_t start, struct writer *reply, struct reader *items);
/* Reads the items that end every reply, of which `item` is the first, and returns the reply's status. */
ss_status client_end_reply(struct client *client, enum reply_item item, struct reader *items);
ss_status client_out_of_memory(struct client *client);
