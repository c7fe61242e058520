/* link.h (untrusted): a client's end of a connection, as a stream of bytes that nothing protects yet.
 * One thread at a time, but for `interrupt`. No call raises SIGPIPE. */
#pragma once

#include "common/status.h"
#include "link/url.h"

enum link_event {
    LINK_READABLE = 1,
    LINK_WRITABLE = 2
};

struct link {
    /* Neither waits: 0 bytes means later. A failure is SS_HOST and for good, but what the server sent before
     * it hung up can still be received after a send has failed. */
    ss_status (*send)(struct link *link, const void *bytes, size_t size, size_t *sent,
                      struct ss_error *error);
    ss_status (*receive)(struct link *link, void *bytes, size_t capacity, size_t *received,
                         struct ss_error *error);
    /* Returns once one of the `events` may have come, the link has failed, `interrupt` was called since the
     * last wait, or the time is up. A negative time never is. */
    void (*wait)(struct link *link, unsigned events, int milliseconds);
    /* Safe in a signal handler and from another thread. */
    void (*interrupt)(struct link *link);
    void (*close)(struct link *link);
};

/* By the transport that the URL names, and no other. */
ss_status link_connect(const struct url *url, int milliseconds, struct link **link, struct ss_error *error);
