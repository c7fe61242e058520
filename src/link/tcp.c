/* tcp.c (untrusted): a client's end of tcp://. */
#include "link/internal.h"

#include <errno.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "link/network.h"

struct tcp_link {
    struct link_base base;
    int socket;
};

static ss_status tcp_send(struct link *link, const void *bytes, size_t size, size_t *sent,
                          struct ss_error *error)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    ssize_t result = send(tcp->socket, bytes, size, MSG_NOSIGNAL);

    *sent = result > 0 ? (size_t)result : 0;
    return result >= 0 || is_transient(errno) ? SS_OK : link_lost(&tcp->base, errno, error);
}

static ss_status tcp_receive(struct link *link, void *bytes, size_t capacity, size_t *received,
                             struct ss_error *error)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    ssize_t result = recv(tcp->socket, bytes, capacity, 0);

    *received = result > 0 ? (size_t)result : 0;
    if (result == 0 && capacity > 0)
        return link_lost(&tcp->base, EPIPE, error);
    return result >= 0 || is_transient(errno) ? SS_OK : link_lost(&tcp->base, errno, error);
}

static void tcp_wait(struct link *link, unsigned events, int milliseconds)
{
    struct tcp_link *tcp = (struct tcp_link *)link;
    struct pollfd file = { .fd = tcp->socket };

    file.events = (short)((events & LINK_READABLE ? POLLIN : 0) | (events & LINK_WRITABLE ? POLLOUT : 0));
    link_poll(&tcp->base, &file, 1, deadline_after(milliseconds));
}

/* An orderly end would queue behind bytes that a busy server has no room for, so those make it a reset. */
static void tcp_close(struct link *link)
{
    static const struct linger reset = { .l_onoff = 1 };
    struct tcp_link *tcp = (struct tcp_link *)link;
    int unsent = 0;

    if (tcp->socket >= 0) {
        if (ioctl(tcp->socket, SIOCOUTQNSD, &unsent) == 0 && unsent > 0)
            setsockopt(tcp->socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        close(tcp->socket);
    }
    link_free(&tcp->base);
}

/* These two return an errno, or 0. */
static int await_connection(int file, uint64_t deadline)
{
    int reason = ETIMEDOUT;

    if (link_await(file, POLLOUT, deadline))
        getsockopt(file, SOL_SOCKET, SO_ERROR, &reason, &(socklen_t){ sizeof reason });
    return reason;
}

static int try_address(struct tcp_link *tcp, const struct addrinfo *address, uint64_t deadline)
{
    int file = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (file < 0)
        return errno;
    network_tune(file);

    int reason = connect(file, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;

    if (reason == EINPROGRESS)
        reason = await_connection(file, deadline);
    if (reason)
        close(file);
    else
        tcp->socket = file;
    return reason;
}

/* An address that does not answer leaves half of the time to the others. */
static ss_status tcp_connect(struct link_base *base, uint64_t deadline, struct ss_error *error)
{
    struct tcp_link *tcp = (struct tcp_link *)base;
    struct addrinfo *addresses;
    int reason = 0;

    tcp->socket = -1;

    ss_status status = network_resolve(&base->url, &addresses, error);
    if (status)
        return status;
    for (const struct addrinfo *each = addresses; each && tcp->socket < 0; each = each->ai_next) {
        bool shares_time = each->ai_next && deadline != NEVER;
        int failure = try_address(tcp, each, shares_time ? (clock_now() + deadline) / 2 : deadline);

        if (reason != ECONNREFUSED) /* which says more than that IPv6 has no route */
            reason = failure;
    }
    freeaddrinfo(addresses);
    if (tcp->socket >= 0)
        return SS_OK;
    return link_unreachable(base, reason == ECONNRESET || reason == EPIPE ? EUSERS : reason, error);
}

const struct link_type TCP_LINK = {
    sizeof(struct tcp_link),
    { .send = tcp_send, .receive = tcp_receive, .wait = tcp_wait, .close = tcp_close },
    tcp_connect,
};
