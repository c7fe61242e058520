#include "bench/server/race.h"

#include <stdbool.h>
#include <stdlib.h>

#include "bench/timing.h"
#include "host/thread.h"

struct race {
    race_request *request;
    void *context;
    pthread_rwlock_t gate; /* held until every thread exists */
    _Atomic bool is_over;
};

struct runner {
    struct race *race;
    unsigned number;
    pthread_t thread;
    uint64_t requests;
    struct ss_error error;
};

static void *keep_requesting(void *argument)
{
    struct runner *runner = argument;
    struct race *race = runner->race;

    pthread_rwlock_rdlock(&race->gate);
    pthread_rwlock_unlock(&race->gate);
    for (bool is_over = false; !is_over && !race->request(race->context, runner->number, &runner->error);
         is_over = race->is_over)
        runner->requests++;
    return NULL;
}

ss_status race_run(race_request *request, void *context, unsigned runners, double seconds,
                   struct tally *tally, struct ss_error *error)
{
    struct race race = { request, context, PTHREAD_RWLOCK_INITIALIZER, false };
    struct runner *all = calloc(runners, sizeof *all);
    ss_status status = SS_OK;
    unsigned started = 0;

    *tally = (struct tally){ 0 };
    if (!all)
        return ss_fail(error, SS_NOMEM, "out of memory");
    pthread_rwlock_wrlock(&race.gate);
    for (struct runner *runner = all; started < runners && !status; runner++) {
        runner->race = &race;
        runner->number = started;
        started += !(status = thread_start(&runner->thread, "client", keep_requesting, runner, error));
    }

    double start = seconds_now();

    pthread_rwlock_unlock(&race.gate);
    sleep_for(status ? 0 : seconds);
    race.is_over = true;
    for (struct runner *runner = all; runner < all + started; runner++) {
        pthread_join(runner->thread, NULL);
        tally->requests += runner->requests;
        if (!status && runner->error.status)
            status = (*error = runner->error).status;
    }
    tally->seconds = seconds_now() - start;
    free(all);
    return status;
}
