#include "simulation/faults.h"

struct fault_record fault_record;
static struct fault armed;

static bool strikes(enum host_call call)
{
    if (fault_record.struck)
        return armed.harm == LASTING_FAILURE && call == fault_record.victim;
    if (armed.only ? !(armed.only & 1U << call) : is_crash(armed.harm) && call >= CALL_READ)
        return false;
    if (fault_record.points < TRACE_MAX)
        fault_record.trace[fault_record.points] = (uint8_t)call;
    if (++fault_record.points != armed.point)
        return false;
    fault_record.struck = true;
    fault_record.victim = call;
    host.process->killed = is_crash(armed.harm);
    return true;
}

void fault_arm(struct fault fault)
{
    armed = fault;
    fault_record.struck = false;
    fault_record.points = 0;
    host.fails = strikes;
}

void fault_arm_at(enum host_call call, enum harm harm)
{
    fault_arm((struct fault){ harm, 1, 1U << call });
}

void fault_disarm(void)
{
    host.fails = NULL;
    fault_record.struck = false;
}
