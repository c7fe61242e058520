/* pace.h (untrusted): when to send a worker in, how long it may spin, and whether the pump polls, naps or
 * sleeps. It only computes. No choice here can lose work: while a worker is inside, the pump's rest is short,
 * and a link that is ready with none inside always gets one. Times are in nanoseconds. */
#pragma once

#include "common/board.h"
#include "link/shm_socket.h"

/* What the pump saw in one round. */
struct survey {
    uint64_t now;
    uint64_t pickups;
    uint64_t hauled_nearby; /* bytes of payloads so far, for clients on this machine */
    unsigned links, ready, attended;
    unsigned inside;  /* workers, counted before the links were */
    bool moved;       /* the pump itself had something to do */
    uint64_t yielded; /* for how long it gave its core away before this round */
};

struct plan {
    bool sends_worker;
    uint32_t idle_spins;
    bool shares_cores; /* an idle worker yields its core, outside the engine, and does not spin */
    enum posture posture;
    uint64_t rest; /* the longest that the pump may block; 0 to poll */
};

/* Set the first four and zero the rest. */
struct pace {
    unsigned cores, workers;
    bool may_spin;
    bool (*threads_queue)(void); /* whether more can run, beside the caller, than the machine has cores */

    uint64_t moved_at, manned_at;
    uint64_t spin_time;
    uint64_t pickups, picked_up_at;
    unsigned held; /* workers that are taken to be in long statements */
    struct period {
        uint64_t start, pickups, hauled_nearby;
    } backlog, sample;
    uint64_t lost;            /* in this sample */
    unsigned crowded_samples; /* in a row */
    uint64_t crowded_until;
    bool clients_need_cores; /* as of the last sample */
};

struct plan pace_plan(struct pace *pace, const struct survey *survey);
