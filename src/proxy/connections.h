/* connections.h (untrusted): the proxy's connections, a thread each. */
#pragma once

#include <pthread.h>

#include "client/client.h"
#include "proxy/scram.h"

struct pg_connections {
    /* These do not change once there is a connection. */
    const char *url;
    struct client_options options;
    struct scram_verifier verifier;
    uint64_t limit, login_milliseconds;

    pthread_mutex_t lock; /* of the list, and of each connection's socket, key and client pointer */
    struct pg_connection *first;
    uint32_t last_number;
    _Atomic bool saw_violation;
};

/* Takes over the socket. Both functions belong to one thread. */
void pg_connections_add(struct pg_connections *connections, int socket);
/* Ends them all, which rolls back what is open. False if one still waits for the server after `seconds`. */
bool pg_connections_stop(struct pg_connections *connections, unsigned seconds);
