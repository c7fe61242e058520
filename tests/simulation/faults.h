/* faults.h: one harm, done at the Nth call to the host. */
#pragma once

#include "simulation/host.h"

enum harm {
    POWER_CUT, /* kills the caller; the workload then cuts the power */
    KILL,
    ONE_FAILURE,
    LASTING_FAILURE, /* of every call of that kind, until it is disarmed */
    HARMS
};

enum {
    TRACE_MAX = 1 << 16
};

struct fault {
    enum harm harm;
    unsigned point; /* from 1, or 0 for none. A crash counts only the calls that change something */
    unsigned only;  /* 0, or a bit for each kind of call that counts */
};

struct fault_record {
    bool struck;
    enum host_call victim;
    unsigned points; /* that were passed since it was armed */
    uint8_t trace[TRACE_MAX];
};

extern struct fault_record fault_record;

static inline bool is_crash(enum harm harm)
{
    return harm <= KILL;
}

void fault_arm(struct fault fault);
/* At the next call of one kind. */
void fault_arm_at(enum host_call call, enum harm harm);
void fault_disarm(void);
