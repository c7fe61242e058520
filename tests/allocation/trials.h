/* trials.h: plays a scene once for each of its allocations, failing that one, and again failing all from
 * there on. Each act must then answer as it did with memory to spare, or say that there was none. The
 * database must keep what was acknowledged, have the act that failed whole or not at all, and raise no alarm.
 * The image must give all its memory back.
 *
 * An evenly spaced sample is tried, which SEED=N shifts. ROUNDS=N makes it N times as large, up to all. */
#pragma once

#include "allocation/acts.h"

struct step {
    act *act;
    const char *text;
};

/* Both lists end with an empty step. The first runs with memory to spare, on a DATABASE that has a table
 * t(id, n, body) of more pages than its warm store. */
void try_scene(const struct step *before, const struct step *steps);

#define STEP(act, text) ((struct step){ act, text })
#define STEPS(...) ((const struct step[]){ __VA_ARGS__, { 0 } })
