/* shm.c (untrusted): the server's end of shm://. The client and the workers share the rings, so the hub only
 * wakes one for the other. The client can write anything in its pair: no word there is used as a size. */
#include "hub/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "link/link.h"

static ss_status shm_listen(struct hub *hub, struct url *url, struct ss_error *error)
{
    struct sockaddr_un address;
    socklen_t size = shm_address(url, &address);
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int reason =
        file < 0 ? errno : listener_add_socket(hub, &SHM_CARRIER, file, (struct sockaddr *)&address, size);

    return reason ? listen_failure(url, reason, error) : SS_OK;
}

/* The seals keep the client from shrinking the file, which would raise SIGBUS here. */
static bool share_rings(struct connection *connection, int socket)
{
    int memory = memfd_create("sqlshield-rings", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (memory < 0)
        return false;

    bool is_shared = ftruncate(memory, sizeof *connection->rings) == 0 &&
                     fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                     connection_map_rings(connection, memory) && shm_hand_over(socket, memory);

    close(memory);
    return is_shared;
}

static void shm_accept(struct hub *hub, struct listener *listener)
{
    struct sockaddr_storage address;
    struct ucred client;
    char peer[PEER_BYTES] = "";
    int socket = listener_accept(hub, listener, &address);

    if (socket < 0)
        return;

    struct connection *connection = connection_find(hub, &SHM_CARRIER);

    if (!connection ||
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &client, &(socklen_t){ sizeof client }) != 0 ||
        !share_rings(connection, socket) || !hub_watch(hub, socket, EPOLLIN, &connection->watcher)) {
        if (connection)
            connection_map_rings(connection, -1);
        hub->counts.turned_away++;
        close(socket);
        return;
    }
    connection->shm.socket = socket;
    connection->shm.posture = POSTURE_WATCHING;
    snprintf(peer, sizeof peer, "pid %d, uid %u", client.pid, client.uid);
    connection_open(hub, connection, peer);
}

static void shm_notify(struct hub *hub, struct watcher *watcher, uint32_t events)
{
    struct connection *connection = (struct connection *)watcher;

    (void)hub;
    connection->is_over |= events & (EPOLLHUP | EPOLLERR) || !doorbell_answer(connection->shm.socket);
}

static bool should_wake_client(const struct ring_pair *rings)
{
    uint64_t events = rings->client_sleeps;

    return (events & LINK_READABLE && rings->replies.written != rings->replies.read) ||
           (events & LINK_WRITABLE && rings->requests.written - rings->requests.read < RING_BYTES);
}

/* There is nothing to linger for: the client keeps its mapping, and the last replies in it. */
static bool shm_advance(struct hub *hub, struct connection *connection)
{
    enum posture posture = hub->posture;

    connection->is_over = connection->state == CONNECTION_LINGERING;
    if (connection->shm.posture != posture)
        connection->rings->server_sleeps = connection->shm.posture = posture;
    if (!should_wake_client(connection->rings))
        return false;
    connection->rings->client_sleeps = 0;
    connection->is_over |= !doorbell_ring(connection->shm.socket);
    return true;
}

/* The client's next request then rings, and finds that nobody is there. */
static void shm_close(struct hub *hub, struct connection *connection)
{
    connection->rings->server_sleeps = POSTURE_SLEEPING;
    hub_unwatch(hub, connection->shm.socket);
    close(connection->shm.socket);
}

const struct carrier SHM_CARRIER = {
    LINK_SHM, shm_listen, shm_accept, listener_close_socket, shm_notify, shm_advance, shm_close,
};
