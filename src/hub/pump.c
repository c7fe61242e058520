/* pump.c (untrusted): the thread that moves bytes, keeps the board's clock and sends workers in.
 *
 * No wake-up is lost, because the pump blocks only after a whole round in which its posture already said so.
 * Whoever makes work looks at the posture afterwards: either that round sees the work, or its maker wakes the
 * pump. A worker inside the engine cannot, so the pump only naps until it is out. */
#include "hub/internal.h"

#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define STOP_TIME (5 * SECOND)
/* Nothing announces that a client has acknowledged its last replies. */
#define LINGER_CHECK_TIME (10 * MILLISECOND)

enum {
    EVENTS_AT_ONCE = 256
};

struct pump {
    struct hub *hub;
    struct pace pace;
    struct survey survey;
    uint64_t due;      /* when the next round has to be, whatever happens */
    uint64_t stop_end; /* NEVER until the stop begins */
};

void pump_wake(struct hub *hub)
{
    if (hub->posture != POSTURE_WATCHING)
        eventfd_write(hub->alarm, 1);
}

static unsigned count_cores(void)
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)CPU_COUNT(&cores);
}

static bool threads_queue(void)
{
    FILE *load = fopen("/proc/loadavg", "re");
    char runnable[16] = "";

    if (load) {
        (void)!fscanf(load, "%*s %*s %*s %15s", runnable);
        fclose(load);
    }
    return strtol(runnable, NULL, 10) - 1 > sysconf(_SC_NPROCESSORS_ONLN);
}

static void keep_time(struct hub *hub)
{
    hub->now = clock_now();
    if (hub->board->now != hub->now / MILLISECOND)
        hub->board->now = hub->now / MILLISECOND;
}

static void take_events(struct pump *pump)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(pump->hub->epoll, events, EVENTS_AT_ONCE, 0);

    for (int i = 0; i < count; i++) {
        struct watcher *watcher = events[i].data.ptr;

        if (watcher) {
            watcher->notify(pump->hub, watcher, events[i].events);
            pump->survey.moved = true;
        }
    }
}

static void be_back_by(struct pump *pump, uint64_t time)
{
    pump->due = time < pump->due ? time : pump->due;
}

static void survey_link(struct pump *pump, size_t index)
{
    struct hub *hub = pump->hub;
    struct connection *connection = &hub->connections[index];
    uint64_t due = connection->words->due;

    if (connection->state == CONNECTION_LINGERING)
        be_back_by(pump, hub->now + LINGER_CHECK_TIME);
    else if (connection->words->attended)
        pump->survey.attended++;
    else if (link_is_ready(hub->board, index))
        pump->survey.ready++;
    else if (due < NEVER / MILLISECOND)
        be_back_by(pump, due * MILLISECOND);
}

static void go_round(struct pump *pump)
{
    struct hub *hub = pump->hub;
    size_t count = hub->board->link_count;

    hub->has_hauled = false;
    for (size_t i = 0; i < count; i++) {
        struct connection *connection = &hub->connections[i];

        if (connection->state != CONNECTION_FREE)
            pump->survey.moved |= connection_advance(hub, connection);
        if (connection->state != CONNECTION_FREE) {
            survey_link(pump, i);
            pump->survey.links = (unsigned)i + 1;
        }
    }
    if (pump->survey.links != count)
        hub->board->link_count = pump->survey.links;
}

static void begin_stop(struct pump *pump)
{
    struct hub *hub = pump->hub;

    pump->stop_end = hub->now + STOP_TIME;
    listeners_close(hub, NULL);
    hub->board->stopping = 1;
    for (size_t i = 0; i < hub->board->link_count; i++)
        hub->board->links[i].called = 1;
}

/* Returns for how long it yielded. */
static uint64_t rest(struct pump *pump, const struct plan *plan)
{
    struct hub *hub = pump->hub;
    uint64_t now = clock_now();

    if (plan->posture != hub->posture) {
        hub->posture = plan->posture;
    } else if (plan->rest > 0 && !hub->has_hauled) {
        be_back_by(pump, now + plan->rest);

        struct timespec limit = timespec_of(pump->due > now ? pump->due - now : 0);

        ppoll(&(struct pollfd){ .fd = hub->epoll, .events = POLLIN }, 1, &limit, NULL);
    } else if (!pump->survey.moved) {
        sched_yield();
        return clock_now() - now;
    }
    return 0;
}

/* False when the stop is complete. */
static bool turn(struct pump *pump)
{
    struct hub *hub = pump->hub;

    keep_time(hub);
    /* The events come first: they take the alarm, which stands for what is read below. */
    take_events(pump);
    pump->survey.inside = hub->crew.inside;
    if (hub->is_asked_to_stop && pump->stop_end == NEVER)
        begin_stop(pump);
    if (hub->now >= hub->pause_end)
        listeners_resume(hub);
    pump->due = pump->stop_end < hub->pause_end ? pump->stop_end : hub->pause_end;
    go_round(pump);
    if (pump->stop_end != NEVER && (pump->survey.links == 0 || hub->now >= pump->stop_end))
        return false;
    pump->survey.now = hub->now;
    pump->survey.pickups = hub->board->pickups;
    pump->survey.hauled_nearby = hub->hauled_nearby;

    struct plan plan = pace_plan(&pump->pace, &pump->survey);

    if (hub->board->shares_cores != plan.shares_cores)
        hub->board->shares_cores = plan.shares_cores;
    if (plan.sends_worker)
        crew_send_worker(&hub->crew, plan.idle_spins);
    pump->survey = (struct survey){ .yielded = rest(pump, &plan) };
    return true;
}

void *pump_run(void *argument)
{
    struct hub *hub = argument;
    struct pump pump = {
        .hub = hub,
        .pace = { .cores = count_cores(),
                  .workers = hub->settings.workers,
                  .may_spin = !hub->settings.enters_for_each,
                  .threads_queue = threads_queue },
        .stop_end = NEVER,
    };

    while (turn(&pump))
        continue;
    for (size_t i = 0; i < hub->board->link_count; i++)
        connection_abandon(hub, &hub->connections[i]);
    return NULL;
}
