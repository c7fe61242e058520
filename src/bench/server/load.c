#include "bench/server/load.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "bench/timing.h"
#include "host/thread.h"

struct member {
    struct load *load;
    struct caller *caller;
    pthread_t thread;
    unsigned short seed[3];
    uint64_t requests;
    struct ss_error error;
};

struct load {
    unsigned rows, count;
    pthread_rwlock_t gate; /* held until every thread exists */
    _Atomic bool is_over;
    struct member members[];
};

static ss_status look_up_one(struct member *member)
{
    uint32_t key = 1 + (uint32_t)nrand48(member->seed) % member->load->rows;
    const char *value = NULL;

    if (member->caller->look_up(member->caller, key, &value, &member->error))
        return member->error.status;
    if (strlen(value) != VALUE_BYTES || strtoul(value + VALUE_BYTES - 10, NULL, 10) != key)
        return ss_fail(&member->error, SS_SQL, "the answer for key %u is wrong", key);
    return SS_OK;
}

ss_status load_create(caller_opener *open, const char *url, unsigned clients, unsigned rows,
                      struct load **load, struct ss_error *error)
{
    struct load *made = *load = calloc(1, sizeof *made + clients * sizeof *made->members);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    made->rows = rows;
    made->gate = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    while (made->count < clients) {
        struct member *member = &made->members[made->count];

        *member = (struct member){ .load = made, .seed = { 1, (unsigned short)made->count, 1 } };
        if (open(url, &member->caller, error))
            return error->status;
        made->count++;
        if (look_up_one(member))
            return (*error = member->error).status;
    }
    return SS_OK;
}

static void *keep_looking_up(void *argument)
{
    struct member *member = argument;
    uint64_t requests = 0;

    pthread_rwlock_rdlock(&member->load->gate);
    pthread_rwlock_unlock(&member->load->gate);
    for (bool is_over = false; !is_over && !look_up_one(member); is_over = member->load->is_over)
        requests++;
    member->requests = requests;
    return NULL;
}

ss_status load_run(struct load *load, double seconds, struct tally *tally, struct ss_error *error)
{
    ss_status status = SS_OK;
    unsigned started = 0;

    load->is_over = false;
    pthread_rwlock_wrlock(&load->gate);
    for (struct member *member = load->members; started < load->count && !status; member++)
        started += !(status = thread_start(&member->thread, "client", keep_looking_up, member, error));

    double start = seconds_now();

    pthread_rwlock_unlock(&load->gate);
    sleep_for(status ? 0 : seconds);
    load->is_over = true;
    *tally = (struct tally){ 0 };
    for (struct member *member = load->members; member < load->members + started; member++) {
        pthread_join(member->thread, NULL);
        tally->requests += member->requests;
        if (!status && member->error.status)
            status = (*error = member->error).status;
    }
    tally->seconds = seconds_now() - start;
    return status;
}

void load_destroy(struct load *load)
{
    for (unsigned i = 0; load && i < load->count; i++)
        load->members[i].caller->close(load->members[i].caller);
    free(load);
}
