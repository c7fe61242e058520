#include "transport/settler.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "host/backend.h"
#include "host/thread.h"

enum {
    NANOSECONDS_A_SECOND = 1000000000,
    PERIOD_NANOSECONDS = SETTLE_PERIOD_MS * 1000000
};

struct settler {
    pthread_t thread;
    sem_t stop;
};

static struct timespec a_period_from_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_nsec += PERIOD_NANOSECONDS;
    time.tv_sec += time.tv_nsec / NANOSECONDS_A_SECOND;
    time.tv_nsec %= NANOSECONDS_A_SECOND;
    return time;
}

/* A period runs from the start of a call, so a slow sync does not lengthen it. A failure is the session's to
 * report, at its next request. */
static void *settle_until_stopped(void *argument)
{
    struct settler *settler = argument;
    struct timespec due = a_period_from_now();

    while (sem_clockwait(&settler->stop, CLOCK_MONOTONIC, &due) != 0) {
        due = a_period_from_now();
        (void)ECALL(IMAGE_PRODUCT, ecall_settle);
    }
    return NULL;
}

ss_status settler_start(struct settler **settler, struct ss_error *error)
{
    struct settler *started = calloc(1, sizeof *started);

    *settler = NULL;
    if (!started)
        return ss_fail(error, SS_NOMEM, "out of memory");
    sem_init(&started->stop, 0, 0);

    ss_status status = thread_start(&started->thread, "settler", settle_until_stopped, started, error);
    if (status) {
        free(started);
        return status;
    }
    *settler = started;
    return SS_OK;
}

void settler_stop(struct settler *settler)
{
    if (!settler)
        return;
    sem_post(&settler->stop);
    pthread_join(settler->thread, NULL);
    sem_destroy(&settler->stop);
    free(settler);
}
