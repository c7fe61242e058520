/* script.h: a workload as a list of steps, and what must hold after it whatever harm it met.
 *
 * A crash ends the script. After a failure it goes on: the step fails with SS_HOST if at all, and the
 * process need open the database again only if a sync, a header or the anchor failed. Then comes recovery,
 * which may crash too; a later power cut; and the checks. The database has every acknowledged commit and no
 * partial one, can be written, shrinks to its live size and verifies, and no event has been logged. */
#pragma once

#include "simulation/steps.h"
#include "simulation/sweep.h"

enum {
    SCRIPT_STEPS_MAX = 12
};

/* Each list ends at its first NULL. */
struct script {
    step *before[SCRIPT_STEPS_MAX + 1]; /* unharmed */
    step *steps[SCRIPT_STEPS_MAX + 1];
    step *then[SCRIPT_STEPS_MAX + 1]; /* unharmed, before recovery */
};

/* For a sweep, whose workload is a script. */
bool run_script(const void *workload, const struct trial *trial);

/* Kills the actor at the first call of that kind, which must come. */
void kill_during(step *take, enum host_call call);
/* From the later power cut on. */
void require_all_is_well(void);

/* They must all succeed. */
void take_steps(step *const *steps);
#define TAKE(...) take_steps((step *const[]){ __VA_ARGS__, NULL })
