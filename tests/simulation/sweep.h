/* sweep.h: runs a workload once for each call at which it can be harmed.
 *
 * Every sync, anchor move, header write and change of a size or name is tried. So is every page write, but
 * for runs of more than 48, of which a seeded sample is. Failures are also tried at a sample of the reads.
 *
 * SEED=N runs that seed alone. ROUNDS=N runs N times as many seeds as usual, from SEED if that is set. A
 * test that fails says where it was. */
#pragma once

#include "simulation/faults.h"
#include "support/testing.h"

struct trial {
    uint64_t seed;
    enum loss loss;
    struct fault fault;
    struct fault second; /* a crash, during recovery or the first write after it */
};

struct sweep {
    /* Arms the faults. With none to strike, it leaves the workload's calls in `fault_record`; otherwise it
     * returns whether the second struck. */
    bool (*run)(const void *workload, const struct trial *trial);
    const void *workload;
    bool every_loss;         /* and not one that the seed picks */
    bool every_second_point; /* the same */
};

/* On a new machine: gives the disk its loss, and chances that differ from those of other trials. */
void trial_begin(const struct trial *trial);
void sweep(const struct sweep *sweep, enum harm harm, uint64_t seed);

/* Calls `test` for `count` seeds, unless the environment chooses others. */
void for_each_seed(unsigned count, void (*test)(uint64_t seed));
/* For cmocka, after a test. */
int report_unfinished(void **state);

#define SIMULATED(test) cmocka_unit_test_teardown(test, report_unfinished)
