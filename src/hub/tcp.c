/* tcp.c (untrusted): the server's end of tcp://. The kernel copies straight into and out of the rings, and a
 * full ring leaves bytes in the socket, which holds the sender back. */
#include "hub/internal.h"

#include <errno.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "link/network.h"

enum {
    DISCARDS_A_ROUND = 64
};

static int listen_on(struct hub *hub, struct sockaddr *address, socklen_t size)
{
    static const int on = 1;
    int file = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (file < 0)
        return errno;
    setsockopt(file, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (address->sa_family == AF_INET6)
        setsockopt(file, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on);
    network_tune(file); /* connections inherit it */
    return listener_add_socket(hub, &TCP_CARRIER, file, address, size);
}

static ss_status tcp_listen(struct hub *hub, struct url *url, struct ss_error *error)
{
    return listen_on_host(hub, url, listen_on, error);
}

static void tcp_accept(struct hub *hub, struct listener *listener)
{
    struct sockaddr_storage address;
    char peer[PEER_BYTES] = "";
    int socket = listener_accept(hub, listener, &address);

    if (socket < 0)
        return;

    struct connection *connection = connection_find(hub, &TCP_CARRIER);

    if (!connection ||
        !hub_watch(hub, socket, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, &connection->watcher)) {
        hub->counts.turned_away++;
        close(socket);
        return;
    }
    connection->tcp = (struct tcp_connection){ .socket = socket,
                                               .requests.ring = &connection->rings->requests,
                                               .replies.ring = &connection->rings->replies };
    network_describe((struct sockaddr *)&address, peer);
    connection_open(hub, connection, peer);
}

static void tcp_notify(struct hub *hub, struct watcher *watcher, uint32_t events)
{
    struct connection *connection = (struct connection *)watcher;

    (void)hub;
    connection->tcp.may_receive |= (events & EPOLLIN) != 0;
    connection->tcp.may_send |= (events & EPOLLOUT) != 0;
    connection->is_over |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
}

/* After a short transfer, an event tells when there is more to do. */
static size_t account(struct connection *connection, ssize_t result, size_t wanted, bool *may_go_on)
{
    *may_go_on = result == (ssize_t)wanted;
    connection->is_over |= result == 0 || (result < 0 && errno != EAGAIN);
    return result > 0 ? (size_t)result : 0;
}

/* These two stop after a ring of bytes, to give the others a turn. A worker is then inside or due, so another
 * round follows. */
static size_t receive_requests(struct connection *connection)
{
    struct tcp_connection *tcp = &connection->tcp;
    size_t total = 0;

    while (tcp->may_receive && total < RING_BYTES) {
        struct span room = ring_writable(&tcp->requests);

        if (room.size == 0)
            break;

        size_t size = account(connection, recv(tcp->socket, room.untrusted_bytes, room.size, 0), room.size,
                              &tcp->may_receive);

        ring_produce(&tcp->requests, size);
        total += size;
    }
    return total;
}

static size_t send_replies(struct connection *connection)
{
    struct tcp_connection *tcp = &connection->tcp;
    size_t total = 0;

    while (tcp->may_send && total < RING_BYTES) {
        struct span waiting = ring_readable(&tcp->replies);

        if (waiting.size == 0)
            break;

        size_t size =
            account(connection, send(tcp->socket, waiting.untrusted_bytes, waiting.size, MSG_NOSIGNAL),
                    waiting.size, &tcp->may_send);

        ring_consume(&tcp->replies, size);
        total += size;
    }
    return total;
}

/* Closing with requests unread sends a reset, which drops the replies that the client has not acknowledged.
 */
static void linger(struct connection *connection)
{
    struct tcp_connection *tcp = &connection->tcp;
    int unacknowledged = 0;

    for (int i = 0; i < DISCARDS_A_ROUND && tcp->may_receive; i++)
        account(connection, recv(tcp->socket, connection->rings->requests.bytes, RING_BYTES, MSG_TRUNC),
                RING_BYTES, &tcp->may_receive);
    if (ring_readable(&tcp->replies).size > 0)
        return;
    if (!tcp->is_shut)
        shutdown(tcp->socket, SHUT_WR);
    tcp->is_shut = true;
    ioctl(tcp->socket, SIOCOUTQ, &unacknowledged);
    connection->is_over |= unacknowledged == 0;
}

static bool tcp_advance(struct hub *hub, struct connection *connection)
{
    size_t sent = send_replies(connection), received = 0;

    if (connection->state == CONNECTION_LINGERING)
        linger(connection);
    else
        received = receive_requests(connection);
    if (sent + received == 0)
        return false;
    hub->counts.bytes_sent += sent;
    hub->counts.bytes_received += received;
    return true;
}

static void tcp_close(struct hub *hub, struct connection *connection)
{
    hub_unwatch(hub, connection->tcp.socket);
    close(connection->tcp.socket);
}

const struct carrier TCP_CARRIER = {
    LINK_TCP, tcp_listen, tcp_accept, listener_close_socket, tcp_notify, tcp_advance, tcp_close,
};
