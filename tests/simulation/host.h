/* host.h: a simulated machine behind edl/host.edl, linked in place of the real host. A process is whatever
 * trusted code runs while `host.process` names it. Once it is killed its locks are gone and its calls fail
 * without effect, so that it can be destroyed in the ordinary way. */
#pragma once

#include <pthread.h>

#include "common/host_calls.h"
#include "common/secret.h"
#include "simulation/disk.h"

/* The moments at which the host can fail, or die. */
enum host_call {
    CALL_WRITE_PAGE, /* a slot, or a block of the log; a write that fails may be done in part */
    CALL_WRITE_HEADER,
    CALL_RESHAPE, /* cutting a file short; making or removing a log */
    CALL_SYNC,
    CALL_SYNC_FOLDER,
    CALL_MOVE_ANCHOR,   /* before it has any effect */
    CALL_SYNC_ANCHOR,   /* when the new value is cached */
    CALL_ANSWER_ANCHOR, /* when it is durable */
    /* The rest change nothing. */
    CALL_READ,
    CALL_READ_ANCHOR,
    CALL_SIZE,
    CALL_OTHER,
    CALL_KINDS
};

enum {
    ANCHORS_MAX = 32,
    HANDLES_MAX = 32
};

struct process {
    _Atomic bool killed;
};

struct fake_anchor {
    uint8_t id[DATABASE_ID_BYTES];
    uint8_t cached[ANCHOR_BYTES], durable[ANCHOR_BYTES];
};

struct handle {
    struct file *file; /* NULL while it is not in use */
    const struct process *owner;
    char path[PATH_BYTES];
    bool is_log, writable;
    bool locks_write, locks_read;
    uint64_t checkpoint;
};

struct host {
    struct process *process;
    uint64_t seed;
    enum loss loss;
    /* Both run outside the lock, and may run another process. The second may falsify an answer. */
    bool (*fails)(enum host_call call);
    void (*answers)(enum host_call call, int64_t *result, uint8_t *bytes);

    struct fake_anchor anchors[ANCHORS_MAX];
    struct handle handles[HANDLES_MAX];
    const struct secret *key_file;
    bool seals; /* it has a processor that does, though to no effect */

    _Atomic unsigned calls[CALL_KINDS];
    unsigned event_count;
    struct event last_event;
    const char *misuse; /* a call that correct code never makes */
};

extern struct host host;
extern pthread_mutex_t host_lock;

void host_reset(uint64_t seed);
/* Every process must be killed as well. */
void host_lose_power(void);
/* Counts a call, and says whether it succeeds. */
bool host_allows(enum host_call call);
/* The calls so far that change something. */
unsigned host_count_changes(void);
void host_answer(enum host_call call, int64_t *result, uint8_t *bytes);
