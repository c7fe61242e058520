/* crew.c (untrusted): the workers and the settling thread. Each wakes the pump when it comes out of the
 * engine, which may have left replies or called links. */
#include "hub/internal.h"

#include <sched.h>
#include <stdatomic.h>

#include "host/thread.h"

#define TICK_TIME (250 * MILLISECOND)

static bool has_ready_link(const struct board *board)
{
    for (size_t i = 0, count = board->link_count; i < count; i++)
        if (link_is_ready(board, i))
            return true;
    return false;
}

/* True if the worker should go straight back in. */
static bool work_a_shift(struct hub *hub)
{
    struct crew *crew = &hub->crew;
    struct shift shift = { crew->idle_spins, hub->settings.enters_for_each ? 1 : 0 };

    hub->counts.shifts++;

    bool wants_settling = hub->engine->work(hub->engine, shift);

    if (wants_settling && !atomic_exchange(&crew->wants_settling, true))
        sem_post(&crew->settle_orders);
    if (wants_settling && !hub->settings.enters_for_each)
        return true;
    if (hub->board->shares_cores && crew->inside == 1) {
        sched_yield();
        return true;
    }
    return (hub->settings.enters_for_each || crew->inside == 1) && has_ready_link(hub->board);
}

static void *work_when_sent(void *argument)
{
    struct hub *hub = argument;
    struct crew *crew = &hub->crew;

    while (!crew->is_dismissed) {
        if (sem_wait(&crew->orders) != 0 || crew->is_dismissed)
            continue;
        while (!crew->is_dismissed && work_a_shift(hub))
            pump_wake(hub);
        crew->inside--;
        pump_wake(hub);
    }
    return NULL;
}

/* A stream of orders does not put off the tick. It outlasts the workers, in case one never comes out. */
static void *settle_when_asked(void *argument)
{
    struct hub *hub = argument;
    struct crew *crew = &hub->crew;
    uint64_t tick = clock_now() + TICK_TIME;

    for (;;) {
        struct timespec limit = timespec_of(tick);

        sem_clockwait(&crew->settle_orders, CLOCK_MONOTONIC, &limit);
        if (crew->is_dismissed && !crew->inside)
            return NULL;

        uint64_t now = clock_now();
        bool is_tick = now >= tick;

        if (is_tick)
            tick = now + TICK_TIME;
        if (atomic_exchange(&crew->wants_settling, false) || is_tick) {
            hub->engine->settle(hub->engine, is_tick);
            pump_wake(hub);
        }
    }
}

ss_status crew_start(struct hub *hub, struct ss_error *error)
{
    struct crew *crew = &hub->crew;
    ss_status status = thread_start(&crew->settler, "settler", settle_when_asked, hub, error);

    crew->has_settler = !status;
    while (!status && crew->worker_count < hub->settings.workers) {
        status = thread_start(&crew->workers[crew->worker_count], "worker", work_when_sent, hub, error);
        crew->worker_count += !status;
    }
    return status;
}

void crew_send_worker(struct crew *crew, uint32_t idle_spins)
{
    crew->idle_spins = idle_spins;
    crew->inside++;
    sem_post(&crew->orders);
}

void crew_dismiss(struct crew *crew)
{
    crew->is_dismissed = true;
    for (unsigned i = 0; i < crew->worker_count; i++)
        sem_post(&crew->orders);
    while (crew->worker_count > 0)
        pthread_join(crew->workers[--crew->worker_count], NULL);
    crew->inside = 0;
    sem_post(&crew->settle_orders);
    if (crew->has_settler)
        pthread_join(crew->settler, NULL);
    crew->has_settler = false;
}
