/* clock.h (untrusted): the monotonic clock, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "common/board.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

static inline uint64_t clock_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t time)
{
    return (struct timespec){ (time_t)(time / SECOND), (long)(time % SECOND) };
}

/* These two count as poll does: a negative time is NEVER. */
static inline uint64_t deadline_after(int milliseconds)
{
    return milliseconds < 0 ? NEVER : clock_now() + (uint64_t)milliseconds * MILLISECOND;
}

static inline int milliseconds_until(uint64_t deadline)
{
    uint64_t now = clock_now();

    return deadline == NEVER ? -1 : deadline <= now ? 0 : (int)((deadline - now - 1) / MILLISECOND + 1);
}
