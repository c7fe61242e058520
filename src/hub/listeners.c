/* listeners.c (untrusted): where connections come in, whatever carries them. */
#include "hub/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "link/network.h"

#define PAUSE_TIME (100 * MILLISECOND)

enum {
    PORT_TRIES = 8
};

static void notify(struct hub *hub, struct watcher *watcher, uint32_t events)
{
    struct listener *listener = (struct listener *)watcher;

    (void)events;
    listener->carrier->accept(hub, listener);
}

int listener_add(struct hub *hub, struct listener listener)
{
    struct listener *added = malloc(sizeof *added);

    if (!added || !hub_watch(hub, listener.file, EPOLLIN, &added->watcher)) {
        listener.carrier->close_listener(&listener);
        free(added);
        return ENOMEM;
    }
    *added = listener;
    added->watcher.notify = notify;
    added->next = hub->listeners;
    hub->listeners = added;
    return 0;
}

int listener_add_socket(struct hub *hub, const struct carrier *carrier, int socket, struct sockaddr *address,
                        socklen_t size)
{
    if (bind(socket, address, size) != 0 || listen(socket, SOMAXCONN) != 0 ||
        getsockname(socket, address, &size) != 0) {
        int reason = errno;

        close(socket);
        return reason;
    }
    return listener_add(hub, (struct listener){ .carrier = carrier, .file = socket });
}

void listener_close_socket(struct listener *listener)
{
    close(listener->file);
}

void listener_remove(struct hub *hub, struct listener *listener)
{
    struct listener **place = &hub->listeners;

    while (*place != listener)
        place = &(*place)->next;
    *place = listener->next;
    hub_unwatch(hub, listener->file);
    listener->carrier->close_listener(listener);
    free(listener);
}

void listeners_close(struct hub *hub, const struct listener *kept)
{
    while (hub->listeners != kept)
        listener_remove(hub, hub->listeners);
}

/* Without a file to give it, a connection stays in the queue and would wake the pump without end. */
int listener_accept(struct hub *hub, struct listener *listener, struct sockaddr_storage *peer)
{
    int socket = accept4(listener->file, (struct sockaddr *)peer, &(socklen_t){ sizeof *peer },
                         SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (socket < 0 && !is_transient(errno) && errno != ECONNABORTED) {
        hub_unwatch(hub, listener->file);
        listener->is_paused = true;
        hub->pause_end = hub->now + PAUSE_TIME;
    }
    return socket;
}

void listeners_resume(struct hub *hub)
{
    hub->pause_end = NEVER;
    for (struct listener *listener = hub->listeners; listener; listener = listener->next) {
        if (listener->is_paused)
            listener->is_paused = !hub_watch(hub, listener->file, EPOLLIN, &listener->watcher);
        if (listener->is_paused)
            hub->pause_end = hub->now + PAUSE_TIME;
    }
}

static bool is_foreign(int reason)
{
    return reason == EADDRNOTAVAIL || reason == EAFNOSUPPORT || reason == ENODEV;
}

ss_status listen_failure(const struct url *url, int reason, struct ss_error *error)
{
    const char *advice = strerror(reason);

    if (reason == EADDRINUSE && url->kind == LINK_SHM)
        advice = "the name is in use. Stop the server that has it, or choose another";
    else if (reason == EADDRINUSE)
        advice = "the address is in use. Stop what listens there, or choose another port; 0 picks a free one";
    else if (is_foreign(reason) && url->kind == LINK_RDMA)
        advice = "no RDMA device has that address. Use that of an interface which `rdma link` lists; a "
                 "loopback address is not one";
    else if (is_foreign(reason))
        advice = "this machine has no such address. Use one that `ip address` lists";
    else if (reason == EACCES && url->port < IPPORT_RESERVED)
        advice = "a port below 1024 needs privileges. Choose a higher one";
    return ss_fail(error, SS_HOST, "cannot listen on %s: %s", url_format(url).text, advice);
}

static bool is_repeated(const struct addrinfo *first, const struct addrinfo *address)
{
    for (; first != address; first = first->ai_next)
        if (first->ai_addrlen == address->ai_addrlen &&
            memcmp(first->ai_addr, address->ai_addr, address->ai_addrlen) == 0)
            return true;
    return false;
}

/* A name may also stand for addresses that this machine lacks, such as ::1 where IPv6 is off. */
static int listen_on_each(struct hub *hub, const struct addrinfo *addresses, listen_function *listen_on,
                          uint16_t *port)
{
    int result = EADDRNOTAVAIL;

    for (const struct addrinfo *each = addresses; each; each = each->ai_next) {
        struct sockaddr_storage copy;
        struct sockaddr *address = memcpy(&copy, each->ai_addr, each->ai_addrlen);

        *network_port(address) = htons(*port);

        int reason = is_repeated(addresses, each) ? EADDRNOTAVAIL : listen_on(hub, address, each->ai_addrlen);

        if (is_foreign(reason))
            continue;
        if (reason)
            return reason;
        *port = ntohs(*network_port(address));
        result = 0;
    }
    return result;
}

/* The port that is free on the first address may be taken on the second. */
ss_status listen_on_host(struct hub *hub, struct url *url, listen_function *listen_on, struct ss_error *error)
{
    const struct listener *before = hub->listeners;
    struct addrinfo *addresses;
    ss_status status = network_resolve(url, &addresses, error);
    int reason = EADDRINUSE;

    if (status)
        return status;
    for (int tries = url->port ? 1 : PORT_TRIES; tries > 0 && reason == EADDRINUSE; tries--) {
        uint16_t port = url->port;

        reason = listen_on_each(hub, addresses, listen_on, &port);
        if (reason)
            listeners_close(hub, before);
        else
            url->port = port;
    }
    freeaddrinfo(addresses);
    return reason ? listen_failure(url, reason, error) : SS_OK;
}
