#include "link/network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KEEPALIVE_IDLE_SECONDS = 60,
    KEEPALIVE_INTERVAL_SECONDS = 10,
    KEEPALIVE_PROBES = 6
};

ss_status network_resolve(const struct url *url, struct addrinfo **addresses, struct ss_error *error)
{
    struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    char port[sizeof "65535"];

    snprintf(port, sizeof port, "%u", url->port);

    int failure = getaddrinfo(url->host, port, &hints, addresses);
    if (failure)
        return ss_fail(error, SS_HOST, "cannot find the host %s: %s. Check its spelling, or give its address",
                       url->host, failure == EAI_SYSTEM ? strerror(errno) : gai_strerror(failure));
    return SS_OK;
}

in_port_t *network_port(struct sockaddr *address)
{
    return address->sa_family == AF_INET6 ? &((struct sockaddr_in6 *)address)->sin6_port
                                          : &((struct sockaddr_in *)address)->sin_port;
}

bool network_is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

void network_describe(struct sockaddr *address, char text[PEER_BYTES])
{
    char host[INET6_ADDRSTRLEN] = "";
    bool is_ipv6 = address->sa_family == AF_INET6;

    if (is_ipv6)
        inet_ntop(AF_INET6, &((struct sockaddr_in6 *)address)->sin6_addr, host, sizeof host);
    else
        inet_ntop(AF_INET, &((struct sockaddr_in *)address)->sin_addr, host, sizeof host);
    snprintf(text, PEER_BYTES, is_ipv6 ? "[%s]:%u" : "%s:%u", host, ntohs(*network_port(address)));
}

void network_tune(int tcp_socket)
{
    static const struct {
        int level, name, value;
    } options[] = {
        { IPPROTO_TCP, TCP_NODELAY, 1 },
        { SOL_SOCKET, SO_KEEPALIVE, 1 },
        { IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS },
        { IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS },
        { IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES },
    };

    for (size_t i = 0; i < COUNT_OF(options); i++)
        setsockopt(tcp_socket, options[i].level, options[i].name, &options[i].value, sizeof(int));
}

bool is_transient(int reason)
{
    return reason == EAGAIN || reason == EINTR;
}

/* Leaves the address that it got in place of the one that it asked for. */
static int listen_at(struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), on = 1;

    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, address->ai_addr, &address->ai_addrlen) == 0)
        return listener;

    int reason = errno;
    if (listener >= 0)
        close(listener);
    errno = reason;
    return -1;
}

ss_status network_listen(struct url *address, const char *action, int *listener, struct ss_error *error)
{
    struct addrinfo *found = NULL;

    if (network_resolve(address, &found, error))
        return error->status;
    if ((*listener = listen_at(found)) < 0)
        ss_fail(error, SS_HOST, "cannot %s on port %u of %s: %s", action, address->port, address->host,
                strerror(errno));
    address->port = ntohs(*network_port(found->ai_addr));
    freeaddrinfo(found);
    return *listener < 0 ? SS_HOST : SS_OK;
}
