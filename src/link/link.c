#include "link/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void interrupt(struct link *link)
{
    int before = errno;

    eventfd_write(((struct link_base *)link)->interruption, 1);
    errno = before;
}

ss_status link_connect(const struct url *url, int milliseconds, struct link **link, struct ss_error *error)
{
    static const struct link_type *const types[] = {
        [LINK_TCP] = &TCP_LINK, [LINK_SHM] = &SHM_LINK, [LINK_RDMA] = &RDMA_LINK
    };
    const struct link_type *type = types[url->kind];
    struct link_base *base = calloc(1, type->size);
    ss_status status;

    *link = NULL;
    if (!base)
        return ss_fail(error, SS_NOMEM, "out of memory");
    *base = (struct link_base){ type->calls, *url, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
    base->link.interrupt = interrupt;
    if (base->interruption < 0) {
        status = link_unreachable(base, errno, error);
        free(base);
        return status;
    }
    status = type->connect(base, deadline_after(milliseconds), error);
    if (status)
        base->link.close(&base->link);
    else
        *link = &base->link;
    return status;
}

void link_free(struct link_base *base)
{
    close(base->interruption);
    free(base);
}

bool link_poll(struct link_base *base, struct pollfd *files, size_t count, uint64_t deadline)
{
    struct pollfd all[1 + LINK_POLL_MAX] = { { .fd = base->interruption, .events = POLLIN } };
    eventfd_t interruptions;

    memcpy(all + 1, files, count * sizeof *files);

    int ready = poll(all, 1 + count, milliseconds_until(deadline));

    memcpy(files, all + 1, count * sizeof *files);
    if (all[0].revents)
        eventfd_read(base->interruption, &interruptions);
    return ready != 0 && !all[0].revents;
}

bool link_await(int file, short events, uint64_t deadline)
{
    int ready;

    do
        ready = poll(&(struct pollfd){ .fd = file, .events = events }, 1, milliseconds_until(deadline));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

size_t link_copy_to(struct ring_end *writer, const void *bytes, size_t size)
{
    struct span room = ring_writable(writer);

    size = size < room.size ? size : room.size;
    if (size > 0) {
        memcpy(room.untrusted_bytes, bytes, size);
        ring_produce(writer, size);
    }
    return size;
}

size_t link_copy_from(struct ring_end *reader, void *bytes, size_t capacity)
{
    struct span waiting = ring_readable(reader);
    size_t size = capacity < waiting.size ? capacity : waiting.size;

    if (size > 0) {
        memcpy(bytes, waiting.untrusted_bytes, size);
        ring_consume(reader, size);
    }
    return size;
}

static const char *advice_for(int reason)
{
    switch (reason) {
    case ECONNREFUSED:
        return "nothing listens there. Start `sqlshield serve`, or use the URL that it printed";
    case ETIMEDOUT:
        return "no answer came in time. Check that the server runs, and that no firewall is in the way";
    case EHOSTUNREACH:
    case ENETUNREACH:
        return "there is no route to that host. Check the address and the network";
    case EUSERS:
        return "the server turned the connection away, as it is full or stopping. Try again later";
    case EPROTO:
        return "what listens there is not a sqlshield server, or is too new for this client";
    case EMFILE:
        return "too many files are open. Raise `ulimit -n`";
    default:
        return strerror(reason);
    }
}

ss_status link_unreachable(const struct link_base *base, int reason, struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "cannot connect to %s: %s", url_format(&base->url).text,
                   advice_for(reason));
}

ss_status link_lost(const struct link_base *base, int reason, struct ss_error *error)
{
    struct url_text url = url_format(&base->url);

    if (reason == EPIPE || reason == ECONNRESET)
        return ss_fail(error, SS_HOST, "the server at %s closed the connection", url.text);
    return ss_fail(error, SS_HOST, "lost the connection to %s: %s", url.text, strerror(reason));
}
