/* forgery_uses.h: the database that is forged, and what its owner then does with it. No SQL runs. */
#pragma once

#include "fuzz/support/machine.h"

enum {
    FORGERY_USES = 8
};

/* Two levels of map, a free list, two key slots, users, and a log with whole pages and patches. */
void make_forgers_model(struct machine_state *state);
ss_status use_forgery(unsigned use);
