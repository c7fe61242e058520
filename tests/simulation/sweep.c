#include "simulation/sweep.h"

#include <stdio.h>
#include <stdlib.h>

#include "simulation/nonces.h"

enum {
    SHORT_RUN_MAX = 48,
    SAMPLES_A_RUN = 2, /* on average, beside its last */
    SAMPLED_READS = 8,
    RECOVERY_POINTS = 24
};

static struct {
    bool in_seed;
    uint64_t seed;
    struct trial trial;
} place;

void trial_begin(const struct trial *trial)
{
    host.loss = trial->loss;
    host.seed += (uint64_t)trial->fault.point << 32 | (uint64_t)trial->second.point << 48;
}

static bool run_trial(const struct sweep *sweep, struct trial trial)
{
    place.trial = trial;
    return sweep->run(sweep->workload, &trial);
}

static void try_second_points(const struct sweep *sweep, struct trial trial, uint64_t *seed)
{
    trial.second.harm = random_below(seed, 2) ? KILL : POWER_CUT;
    trial.second.point = sweep->every_second_point ? 1 : 1 + (unsigned)random_below(seed, RECOVERY_POINTS);
    while (run_trial(sweep, trial) && sweep->every_second_point)
        trial.second.point++;
}

/* Half of the time at random, which has the most outcomes. */
static void try_losses(const struct sweep *sweep, struct trial trial, uint64_t *seed)
{
    enum loss picked =
        random_below(seed, 2) ? LOSES_AT_RANDOM : (enum loss)random_below(seed, LOSES_AT_RANDOM);

    for (trial.loss = 0; trial.loss < LOSS_KINDS; trial.loss++)
        if (sweep->every_loss || trial.loss == picked)
            try_second_points(sweep, trial, seed);
}

/* The page writes from `at` on, in one direction, until any other change. */
static unsigned run_length(const struct fault_record *record, unsigned at, int direction)
{
    unsigned length = 0;

    for (; at < record->points; at += (unsigned)direction)
        if (record->trace[at] == CALL_WRITE_PAGE)
            length++;
        else if (record->trace[at] < CALL_READ)
            break;
    return length;
}

static bool is_tried(const struct fault_record *record, unsigned at, uint64_t *seed)
{
    if (record->trace[at] >= CALL_READ)
        return random_below(seed, record->points) < SAMPLED_READS;
    if (record->trace[at] != CALL_WRITE_PAGE)
        return true;

    unsigned rest = run_length(record, at, 1), length = run_length(record, at, -1) + rest - 1;
    return length <= SHORT_RUN_MAX || rest == 1 || random_below(seed, length) < SAMPLES_A_RUN;
}

void sweep(const struct sweep *sweep, enum harm harm, uint64_t seed)
{
    static struct fault_record unharmed;
    struct trial trial = { .seed = seed, .fault.harm = harm };

    run_trial(sweep, trial);
    unharmed = fault_record;
    assert_in_range(unharmed.points, 1, TRACE_MAX);
    seed = seed * HARMS + harm;
    for (trial.fault.point = 1; trial.fault.point <= unharmed.points; trial.fault.point++)
        if (is_tried(&unharmed, trial.fault.point - 1, &seed))
            try_losses(sweep, trial, &seed);
}

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);

    return text ? strtoull(text, NULL, 10) : otherwise;
}

void for_each_seed(unsigned count, void (*test)(uint64_t seed))
{
    uint64_t first = number_in("SEED", 0), rounds = number_in("ROUNDS", 0);
    uint64_t end = first + (rounds ? rounds * count : getenv("SEED") ? 1 : count);

    place.in_seed = true;
    for (place.seed = first; place.seed < end; place.seed++) {
        nonces_forget();
        test(place.seed);
        assert_true(nonce_count().used > 0);
    }
    place.in_seed = false;
}

int report_unfinished(void **state)
{
    static const char *const harms[] = { "power cut", "kill", "failure", "lasting failure" };
    const struct trial *trial = &place.trial;

    (void)state;
    if (place.in_seed)
        fprintf(stderr, "SEED=%llu replays this\n", (unsigned long long)place.seed);
    if (place.in_seed && trial->fault.point)
        fprintf(stderr, "%s at call %u, then %s at call %u, with loss %d\n", harms[trial->fault.harm],
                trial->fault.point, harms[trial->second.harm], trial->second.point, (int)trial->loss);
    memset(&place, 0, sizeof place);
    return 0;
}
