#include "bench/ycsb/meter.h"

#include <sys/mman.h>

#include "link/clock.h"

static _Atomic int64_t *shared_nanoseconds;
static struct hub_engine *metered;

ss_status meter_create(struct ss_error *error)
{
    void *page =
        mmap(NULL, sizeof *shared_nanoseconds, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (page == MAP_FAILED)
        return ss_fail(error, SS_NOMEM, "out of memory");
    shared_nanoseconds = page;
    return SS_OK;
}

static int64_t thread_time(void)
{
    struct timespec used = { 0 };

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * (int64_t)SECOND + used.tv_nsec;
}

/* To read the clock is a system call, whose own time would make short and long calls look alike. */
static bool work_metered(struct hub_engine *engine, struct shift shift)
{
    int64_t before = thread_time(), start = thread_time();
    bool wants_settling = metered->work(metered, shift);

    (void)engine;
    *shared_nanoseconds += thread_time() - start - (start - before);
    return wants_settling;
}

static void settle_unmetered(struct hub_engine *engine, bool is_tick)
{
    (void)engine;
    metered->settle(metered, is_tick);
}

struct hub_engine *meter_wrap(struct hub_engine *engine)
{
    static struct hub_engine wrapper = { work_metered, settle_unmetered };

    metered = engine;
    return &wrapper;
}

double meter_seconds(void)
{
    return (double)*shared_nanoseconds / SECOND;
}
