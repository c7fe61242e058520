#include "hub/pace.h"

#include "link/clock.h"

/* A worker's spin doubles each time that work comes just after it has left, and so grows to bridge the gaps
 * of a steady load. The cost of a look at a link turns that time into a count. */
#define SPIN_MIN (50 * MICROSECOND)
#define SPIN_MAX (4 * MILLISECOND)
#define LOOK_TIME 4

/* After it last moved something, the pump polls for so long. Then each nap is a share of the time that has
 * passed, which is all that it can add to a statement's. */
#define POLL_TIME (200 * MICROSECOND)
#define NAP_SHARE 8
#define NAP_MIN (50 * MICROSECOND)
#define NAP_MAX (2 * MILLISECOND)
#define SLEEP_MAX (250 * MILLISECOND)

/* While no link is picked up for so long, workers that attend one are held by it, and then all are. */
#define HELD_TIME MILLISECOND
#define STALL_TIME (10 * MILLISECOND)

/* Links that wait for so long earn a worker for each spare core. Requests this slow leave the pump's spare.
 */
#define BACKLOG_TIME (2 * MILLISECOND)
#define SLOW_REQUEST (100 * MICROSECOND)

/* Other programs have the cores if several samples in a row brought few requests, while a third of the time
 * went in long yields or threads were queueing for a core. */
#define CROWDED_SAMPLES 4
#define SAMPLE_TIME (20 * MILLISECOND)
#define LONG_YIELD (500 * MICROSECOND)
#define CROWDED_TIME (400 * MILLISECOND)

/* From so many bytes a microsecond, a core does more good in the clients' cryptography than under a spin. */
#define HEAVY_HAULING 128

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static struct period period_from(const struct survey *survey)
{
    return (struct period){ survey->now, survey->pickups, survey->hauled_nearby };
}

static bool is_slow(struct period period, const struct survey *survey, unsigned workers)
{
    return (survey->pickups - period.pickups) * SLOW_REQUEST < (survey->now - period.start) * workers;
}

static void note_held_workers(struct pace *pace, const struct survey *survey)
{
    if (survey->pickups != pace->pickups || (survey->ready == 0 && survey->attended == 0)) {
        pace->pickups = survey->pickups;
        pace->picked_up_at = survey->now;
    }
    if (survey->attended < pace->held || survey->now - pace->picked_up_at >= HELD_TIME)
        pace->held = survey->attended;
}

static void note_crowding(struct pace *pace, const struct survey *survey)
{
    uint64_t elapsed = survey->now - pace->sample.start;

    if (survey->yielded >= LONG_YIELD)
        pace->lost += survey->yielded;
    if (elapsed < SAMPLE_TIME)
        return;

    bool is_crowded = is_slow(pace->sample, survey, 1) && survey->pickups != pace->sample.pickups &&
                      (pace->lost > elapsed / 3 || pace->threads_queue());

    pace->crowded_samples = is_crowded ? pace->crowded_samples + 1 : 0;
    if (pace->crowded_samples >= CROWDED_SAMPLES)
        pace->crowded_until = survey->now + CROWDED_TIME;
    pace->clients_need_cores =
        (survey->hauled_nearby - pace->sample.hauled_nearby) * MICROSECOND > HEAVY_HAULING * elapsed &&
        pace->threads_queue();
    pace->sample = period_from(survey);
    pace->lost = 0;
}

static bool backlog_earns_worker(struct pace *pace, const struct survey *survey)
{
    bool earns = false;

    if (survey->ready > 0 && survey->inside > 0) {
        if (survey->now - pace->backlog.start < BACKLOG_TIME)
            return false;
        earns = survey->inside + (is_slow(pace->backlog, survey, survey->inside) ? 0 : 1) < pace->cores &&
                survey->pickups != pace->backlog.pickups;
    }
    pace->backlog = period_from(survey);
    return earns;
}

static bool needs_worker(struct pace *pace, const struct survey *survey)
{
    bool has_backlog = backlog_earns_worker(pace, survey);

    return survey->ready > 0 && survey->inside < pace->workers &&
           (survey->inside <= pace->held || has_backlog || survey->now - pace->picked_up_at >= STALL_TIME);
}

static uint32_t choose_spins(struct pace *pace, const struct survey *survey)
{
    if (survey->inside == 0)
        pace->spin_time =
            survey->now - pace->manned_at < SPIN_MAX ? pace->spin_time * 2 : pace->spin_time / 2;
    pace->spin_time = clamp(pace->spin_time, SPIN_MIN, SPIN_MAX);
    return (uint32_t)(pace->spin_time / LOOK_TIME);
}

struct plan pace_plan(struct pace *pace, const struct survey *survey)
{
    struct plan plan = { .posture = POSTURE_SLEEPING, .rest = SLEEP_MAX };

    note_held_workers(pace, survey);
    note_crowding(pace, survey);

    /* One to spin on, beside the pump's and those of held workers. */
    bool has_spare_core =
        pace->may_spin && pace->cores >= pace->held + 2 && survey->now >= pace->crowded_until;

    plan.shares_cores = has_spare_core && pace->clients_need_cores;
    plan.sends_worker = needs_worker(pace, survey);
    if (plan.sends_worker) {
        plan.idle_spins = has_spare_core ? choose_spins(pace, survey) : 0;
        pace->picked_up_at = survey->now;
    }
    if (survey->moved || plan.sends_worker)
        pace->moved_at = survey->now;
    if (survey->inside == 0 && !plan.sends_worker)
        return plan;

    uint64_t quiet = survey->now - pace->moved_at;

    pace->manned_at = survey->now;
    plan.rest = has_spare_core && quiet < POLL_TIME ? 0 : clamp(quiet / NAP_SHARE, NAP_MIN, NAP_MAX);
    if (has_spare_core)
        plan.posture = plan.rest == 0 ? POSTURE_WATCHING : POSTURE_NAPPING;
    return plan;
}
