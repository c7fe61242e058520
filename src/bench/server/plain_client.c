/* plain_client.c (untrusted): the usual client over a bare link. It makes the same system calls as over TLS:
 * a send, a wait and a receive. */
#include <stdlib.h>

#include "bench/server/plain.h"
#include "client/internal.h"
#include "link/link.h"

enum {
    CONNECT_MILLISECONDS = 30000
};

struct bare_link {
    struct transport transport;
    struct link *link;
};

static ss_status exchange(struct transport *transport, struct transfer *transfer, struct ss_error *error)
{
    struct link *link = ((struct bare_link *)transport)->link;

    transfer->sent = transfer->received = 0;
    if (transfer->send_size &&
        link->send(link, transfer->to_send, transfer->send_size, &transfer->sent, error))
        return error->status;
    if (transfer->sent)
        return SS_OK;
    link->wait(link,
               (transfer->send_size ? LINK_WRITABLE : 0u) | (transfer->receive_capacity ? LINK_READABLE : 0u),
               -1);
    return link->receive(link, transfer->to_receive, transfer->receive_capacity, &transfer->received, error);
}

static void set_cancelled(struct transport *transport, bool cancelled)
{
    (void)transport, (void)cancelled;
}

static ss_status keep_settled(struct transport *transport, struct ss_error *error)
{
    (void)transport, (void)error;
    return SS_OK;
}

static void hang_up(struct transport *transport)
{
    struct bare_link *bare = (struct bare_link *)transport;

    if (bare->link)
        bare->link->close(bare->link);
    free(bare);
}

ss_status plain_client_open(const char *url, struct client **client, struct ss_error *error)
{
    struct bare_link *bare = malloc(sizeof *bare);
    struct url parsed;

    if (!bare || !(*client = client_new())) {
        free(bare);
        return ss_fail(error, SS_NOMEM, "out of memory");
    }
    *bare = (struct bare_link){ .transport = { exchange, set_cancelled, keep_settled, .close = hang_up } };
    (*client)->transport = &bare->transport;
    if (!url_parse(url, &parsed, error) && !link_connect(&parsed, CONNECT_MILLISECONDS, &bare->link, error))
        return SS_OK;
    client_close(*client);
    *client = NULL;
    return error->status;
}
