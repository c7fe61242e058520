/* shm_socket.h (untrusted): the Unix socket of shm://, for both ends. It hands the client a ring_pair, and
 * then serves as a doorbell and shows when the peer has gone. docs/transports.md specifies it. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "link/url.h"

/* What the server keeps in ring_pair.server_sleeps. In client_sleeps, a sleeping client keeps the link_events
 * that it waits for. Each sets its word, looks at the rings once more, and only then sleeps. */
enum posture {
    POSTURE_WATCHING = 0, /* no need to ring */
    POSTURE_NAPPING = 1,  /* a worker watches the rings, but cannot wake anybody: ring before sleeping */
    POSTURE_SLEEPING = 2, /* ring after making work, too */
};

socklen_t shm_address(const struct url *url, struct sockaddr_un *address);

/* False if the client has gone. */
bool shm_hand_over(int socket, int memory);
/* Returns an errno: EUSERS if the server hung up instead, and EPROTO if it sent something else. */
int shm_take_over(int socket, struct ring_pair **rings);

/* Neither waits. False if the peer has gone. */
bool doorbell_ring(int socket);
bool doorbell_answer(int socket);
