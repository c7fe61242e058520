/* internal.h (untrusted): the hub's parts. Once it has started, only the pump touches listeners and
 * connections; what other threads share is atomic. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "common/serving.h"
#include "hub/hub.h"
#include "hub/pace.h"
#include "link/clock.h"

/* What an epoll event points to. */
struct watcher {
    void (*notify)(struct hub *hub, struct watcher *watcher, uint32_t events);
};

struct listener {
    struct watcher watcher;
    const struct carrier *carrier;
    int file;
    struct rdma_cm_id *rdma;
    bool is_paused;
    struct listener *next;
};

enum connection_state {
    CONNECTION_FREE,
    CONNECTION_OPEN,
    CONNECTION_LINGERING, /* the engine has finished; its last replies are leaving */
    CONNECTION_ABANDONED, /* the client has gone; the engine has yet to finish */
};

struct connection {
    struct watcher watcher;
    const struct carrier *carrier;
    enum connection_state state;
    struct link_words *words;
    struct ring_pair *rings;
    bool is_over; /* a carrier sets it when the client has gone, or has all that it will get */
    uint64_t linger_end;
    size_t hauled; /* of the order that is under way */
    union {
        struct tcp_connection {
            int socket;
            struct ring_end requests, replies;
            bool may_receive, may_send, is_shut;
        } tcp;
        struct {
            int socket;
            enum posture posture;
        } shm;
        struct rdma_connection *rdma;
    };
};

/* A transport's side in the hub. */
struct carrier {
    enum link_kind kind;
    ss_status (*listen)(struct hub *hub, struct url *url, struct ss_error *error);
    void (*accept)(struct hub *hub, struct listener *listener);
    void (*close_listener)(struct listener *listener);
    /* Only takes note, since the connection may have another event in the same batch. */
    void (*notify)(struct hub *hub, struct watcher *connection, uint32_t events);
    /* Every round, while open or lingering. True if anything moved. If the pump may then block (see
     * hub->posture), an event must follow whatever the client does that needs it. */
    bool (*advance)(struct hub *hub, struct connection *connection);
    void (*close)(struct hub *hub, struct connection *connection);
};

extern const struct carrier TCP_CARRIER, SHM_CARRIER, RDMA_CARRIER;

/* The threads that call the engine. */
struct crew {
    pthread_t workers[WORKERS_MAX], settler;
    unsigned worker_count;
    bool has_settler;
    sem_t orders, settle_orders;
    _Atomic unsigned inside; /* with those on their way */
    _Atomic uint32_t idle_spins;
    _Atomic bool wants_settling, is_dismissed;
};

struct hub {
    struct hub_settings settings;
    struct hub_engine *engine;
    struct board *board;
    struct crew crew;

    pthread_t pump;
    bool has_pump;
    int epoll, alarm;
    _Atomic enum posture posture;
    _Atomic bool is_asked_to_stop;
    uint64_t now;
    bool has_hauled;        /* in this round */
    uint64_t hauled_nearby; /* bytes, over shm */

    struct listener *listeners;
    uint64_t pause_end; /* NEVER unless a listener is paused */
    struct connection connections[LINKS_MAX];

    struct {
        _Atomic uint64_t connections[LINK_RDMA + 1];
        _Atomic uint64_t accepted, turned_away, bytes_received, bytes_sent, shifts;
    } counts;
};

/* hub.c */
bool hub_watch(struct hub *hub, int file, uint32_t events, struct watcher *watcher);
/* A forked child may still hold the file, and closing it alone would then leave it watched. */
void hub_unwatch(struct hub *hub, int file);

/* pump.c */
void *pump_run(void *hub);
/* From any thread, after a change that the pump has to see. */
void pump_wake(struct hub *hub);

/* crew.c */
ss_status crew_start(struct hub *hub, struct ss_error *error);
void crew_send_worker(struct crew *crew, uint32_t idle_spins);
void crew_dismiss(struct crew *crew);

/* listeners.c. Functions that return an int return an errno, or 0. */
typedef int listen_function(struct hub *hub, struct sockaddr *address, socklen_t size);
/* Calls it for each address of the URL's host, with one port. It leaves the port that it got in `address`. */
ss_status listen_on_host(struct hub *hub, struct url *url, listen_function *listen_on,
                         struct ss_error *error);
/* Closes the listener if it fails. */
int listener_add(struct hub *hub, struct listener listener);
/* Binds the socket first. */
int listener_add_socket(struct hub *hub, const struct carrier *carrier, int socket, struct sockaddr *address,
                        socklen_t size);
ss_status listen_failure(const struct url *url, int reason, struct ss_error *error);
/* -1 if there is none. */
int listener_accept(struct hub *hub, struct listener *listener, struct sockaddr_storage *peer);
void listener_close_socket(struct listener *listener);
void listener_remove(struct hub *hub, struct listener *listener);
void listeners_resume(struct hub *hub);
/* Those that are newer than `kept`, which may be NULL. */
void listeners_close(struct hub *hub, const struct listener *kept);

/* haul.c. Works on an order for that direction, if there is one. True if anything moved. */
bool haul_advance(struct hub *hub, struct connection *connection, bool goes_out);

/* connections.c */
/* One with zeroed rings, which stays free until it is opened; NULL if the hub is full. */
struct connection *connection_find(struct hub *hub, const struct carrier *carrier);
void connection_open(struct hub *hub, struct connection *connection, const char peer[PEER_BYTES]);
/* Puts a memfd in place of its rings, or new memory for -1. */
bool connection_map_rings(struct connection *connection, int memory);
/* True if anything moved. */
bool connection_advance(struct hub *hub, struct connection *connection);
void connection_abandon(struct hub *hub, struct connection *connection);
