/* internal.h (untrusted): what the three kinds of link share. */
#pragma once

#include <poll.h>

#include "link/clock.h"
#include "link/link.h"

/* Each kind of link starts with this. */
struct link_base {
    struct link link;
    struct url url;
    int interruption; /* an eventfd */
};

struct link_type {
    size_t size;
    struct link calls; /* but `interrupt`. `close` also follows a failed `connect`, and ends in link_free */
    ss_status (*connect)(struct link_base *zeroed, uint64_t deadline, struct ss_error *error);
};

extern const struct link_type TCP_LINK, SHM_LINK, RDMA_LINK;

void link_free(struct link_base *base);

enum {
    LINK_POLL_MAX = 2
};

/* poll, which link.interrupt also ends. False if it was interrupted or the time is up. */
bool link_poll(struct link_base *base, struct pollfd *files, size_t count, uint64_t deadline);
/* For the steps of connecting, which no signal ends. False if the time is up. */
bool link_await(int file, short events, uint64_t deadline);

/* Copy as much as the ring allows, and return how much that was. */
size_t link_copy_to(struct ring_end *writer, const void *bytes, size_t size);
size_t link_copy_from(struct ring_end *reader, void *bytes, size_t capacity);

/* `reason` is an errno. EUSERS says that the server is full, and EPIPE that it hung up. */
ss_status link_unreachable(const struct link_base *base, int reason, struct ss_error *error);
ss_status link_lost(const struct link_base *base, int reason, struct ss_error *error);
