/* bench_run.h (untrusted): runs `sqlshield bench` in a process of its own, which never sees the open
 * database, and follows it. These are for the screen's thread, with the lock. */
#pragma once

#include "tui/state/model.h"

struct bench_choice {
    const struct suite *suite;
    bool is_quick;
    bool engines[ENGINE_COUNT];
    const char *transport; /* NULL for the suite's default */
};

void bench_start(struct model *model, const struct bench_choice *choice);
void bench_stop(struct model *model);
/* Without the lock: waits until it has cleaned up. */
void bench_await(void);
