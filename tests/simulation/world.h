/* world.h: a database on the simulated host, and the processes that use it. Whatever one of them reads is
 * held to history.h, and to what it has been told of the keys. */
#pragma once

#include "simulation/annexes.h"
#include "simulation/history.h"
#include "simulation/host.h"
#include "sql/database.h"

#define DATABASE "/data"
#define LOG "/data-log"

enum fact {
    IS_FALSE,
    IS_TRUE,
    IN_DOUBT
};

struct user {
    struct process process;
    struct database database;
    struct ss_error error;
    struct vme_view view;
    const struct state *seen; /* by that view; it never goes back while the database is open */
    struct vme_view snapshot;
    const struct state *held; /* by that one */
    bool is_behind;           /* another process has run since it took the snapshot */
    bool must_reopen;
};

struct world {
    uint64_t seed;
    struct user first, second;
    struct user tool; /* open only within a step */
    struct user *actor;
    bool expects_busy; /* so SS_BUSY is a result, and the other process is left alone */
    enum fact is_encrypted, has_guest;
    uint64_t annex_acknowledged, annex_offered; /* the database has one of these, or one between */
    const struct state *backed_up, *restored;
};

extern struct world world;
extern const struct secret owner_key, guest_key;

static inline struct user *other_than(const struct user *user)
{
    return user == &world.first ? &world.second : &world.first;
}

/* For cmocka, around a program's tests. */
int world_set_up(void **state);
int world_tear_down(void **state);

/* A new machine, with an empty database that no process has open. The seed picks its mode. */
void world_start(uint64_t seed);
void world_lose_power(void);
/* No event was logged, and no call misused or nonce repeated. */
void world_require_calm(void);
uint64_t world_below(uint64_t bound);

ss_status user_open_as(struct user *user, const char *path, enum purpose purpose,
                       const struct secret *secret);
/* To write the database, unless it is open. */
ss_status user_open(struct user *user);
ss_status user_close(struct user *user);
void user_kill(struct user *user);

/* Begins a read in `view`, of a state that has every acknowledged commit. */
ss_status user_begin_read(struct user *user);
/* If the other process is in the way, that one lets go. */
ss_status user_begin_write(struct user *user);
/* Commits `view` as `state`, and does not wait. */
ss_status user_publish(struct user *user, struct state *state);
/* What a session does before it answers. What the user has seen is then acknowledged, unless it defers. */
ss_status user_settle(struct user *user);
/* Checks every page of the snapshot first. */
ss_status user_release_snapshot(struct user *user);
