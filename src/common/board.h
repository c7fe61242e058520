/* board.h (both sides): the host's memory through which a server's workers get their work without leaving
 * the enclave. Each connection is a link: a pair of rings, and the words that say when it needs a worker.
 *
 * All of it stays mapped while the server runs, so any thread may look at any link at any time. A lie here
 * can only deny service. */
#pragma once

#include <stdatomic.h>

#include "common/ring.h"

enum {
    LINKS_MAX = 1024,
    PEER_BYTES = 64,
    RING_PAIR_ALIGNMENT = 4096
};

/* Whole pages, so that a shm:// client can be given its own pair and nothing else. */
struct ring_pair {
    _Alignas(RING_PAIR_ALIGNMENT) struct ring requests;
    struct ring replies;
    /* For the host and a shm:// client, to wake each other. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t server_sleeps;
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t client_sleeps;
};

enum link_kind {
    LINK_TCP = 0,
    LINK_SHM = 1,
    LINK_RDMA = 2,
};

/* A worker's order to the host: to move a key-value payload between the pool and a ring, whose end the host
 * has meanwhile. One that goes out gets its header (common/records.h) from the host. */
struct haul {
    _Atomic uint64_t is_ordered; /* the worker sets it last; the host clears it once it is done */
    _Atomic uint64_t is_awaited; /* whether the link then needs a worker */
    _Atomic uint64_t goes_out;
    _Atomic uint64_t position; /* in the ring's stream */
    uint8_t *_Atomic payload;  /* NULL: one that comes in is dropped */
    _Atomic uint64_t size;     /* 0 withdraws the order */
};

static inline void haul_describe(struct haul *haul, bool goes_out, uint64_t position, uint8_t *payload,
                                 size_t size)
{
    atomic_store_explicit(&haul->goes_out, goes_out, memory_order_relaxed);
    atomic_store_explicit(&haul->position, position, memory_order_relaxed);
    atomic_store_explicit(&haul->payload, payload, memory_order_relaxed);
    atomic_store_explicit(&haul->size, size, memory_order_relaxed);
    haul->is_ordered = 1;
}

/* The host numbers the connections that use a link from 1 up. It zeroes the rings' counts, sets `kind`,
 * `peer` and `called`, and last `opened`. Once `finished` has that number too, no worker writes to the rings
 * again: the host sends what is left of the replies, hangs up, and may use the link anew. */
struct link_words {
    /* The host writes these. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t opened;
    _Atomic uint64_t hung_up; /* the number of a connection whose client has gone */
    /* Workers write these. */
    _Atomic uint64_t finished;
    _Atomic uint64_t called;       /* 1 if there is work that the rings do not show */
    _Atomic uint64_t due;          /* a time at which there will be */
    _Atomic uint64_t seen_written; /* of the requests; IGNORE_RING while no more are wanted */
    _Atomic uint64_t seen_read;    /* of the replies; IGNORE_RING unless a reply waits for room */
    _Atomic uint64_t attended;     /* 1 while a worker has the link */
    _Alignas(CACHE_LINE_BYTES) struct haul haul;
    /* The host's again, for sqlshield_sessions. */
    uint64_t kind;
    char peer[PEER_BYTES];
};

#define IGNORE_RING UINT64_MAX
#define NEVER UINT64_MAX

/* For the host's metrics. None is derived from data. */
struct server_counts {
    _Atomic uint64_t sessions; /* now */
    _Atomic uint64_t requests;
    _Atomic uint64_t failed_logins;
    _Atomic uint64_t refusals; /* past a limit */
    _Atomic uint64_t ecalls, ocalls;
};

struct board {
    /* The host writes these. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t now; /* monotonic milliseconds */
    _Atomic uint64_t link_count;                     /* no link from here on is open */
    _Atomic uint64_t stopping;                       /* 1: every link is to be finished */
    _Atomic uint64_t shares_cores;                   /* 1: a worker that finds no link leaves at once */
    /* Workers write these. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t pickups; /* rises whenever one takes a link */
    struct server_counts counts;
    struct link_words links[LINKS_MAX];
    struct ring_pair rings[LINKS_MAX];
};

/* Whether a link that no worker has needs one. */
static inline bool link_is_ready(const struct board *board, size_t index)
{
    const struct link_words *link = &board->links[index];
    const struct ring_pair *rings = &board->rings[index];
    uint64_t opened = link->opened, seen_written = link->seen_written, seen_read = link->seen_read;

    return opened != link->finished && !link->attended &&
           (link->called || link->hung_up == opened || link->due <= board->now ||
            (link->haul.is_awaited && !link->haul.is_ordered) ||
            (seen_written != IGNORE_RING && seen_written != rings->requests.written) ||
            (seen_read != IGNORE_RING && seen_read != rings->replies.read));
}

/* What ecall_server_work takes. */
struct shift {
    uint32_t idle_spins; /* how many links to look at in vain before leaving; one worker spins at most */
    uint32_t links_max;  /* how many to serve before leaving; 0 for no bound */
};

/* Pauses after a look at every link, and returns what is left of the spins. The pause counts as five links.
 */
static inline uint32_t spin_once(const struct board *board, uint32_t spins)
{
    uint64_t cost = 5 + (uint64_t)(uint16_t)board->link_count;

    __builtin_ia32_pause();
    return spins > cost && !board->shares_cores ? (uint32_t)(spins - cost) : 0;
}
