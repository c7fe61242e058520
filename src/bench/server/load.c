#include "bench/server/load.h"

#include <stdlib.h>
#include <string.h>

#include "common/ring.h"

struct member {
    struct caller *caller;
    unsigned short seed[3];
    char gap[CACHE_LINE_BYTES]; /* from the next thread's seed */
};

struct load {
    unsigned rows, count;
    struct member members[];
};

static ss_status look_up_one(void *context, unsigned number, struct ss_error *error)
{
    struct load *load = context;
    struct member *member = &load->members[number];
    uint32_t key = 1 + (uint32_t)nrand48(member->seed) % load->rows;
    const char *value = NULL;

    if (member->caller->look_up(member->caller, key, &value, error))
        return error->status;
    if (strlen(value) != VALUE_BYTES || strtoul(value + VALUE_BYTES - 10, NULL, 10) != key)
        return ss_fail(error, SS_SQL, "the answer for key %u is wrong", key);
    return SS_OK;
}

ss_status load_create(caller_opener *open, const char *url, unsigned clients, unsigned rows,
                      struct load **load, struct ss_error *error)
{
    struct load *made = *load = calloc(1, sizeof *made + clients * sizeof *made->members);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    made->rows = rows;
    while (made->count < clients) {
        struct member *member = &made->members[made->count];

        *member = (struct member){ .seed = { 1, (unsigned short)made->count, 1 } };
        if (open(url, &member->caller, error))
            return error->status;
        if (look_up_one(made, made->count++, error))
            return error->status;
    }
    return SS_OK;
}

ss_status load_run(struct load *load, double seconds, struct tally *tally, struct ss_error *error)
{
    return race_run(look_up_one, load, load->count, seconds, tally, error);
}

void load_destroy(struct load *load)
{
    for (unsigned i = 0; load && i < load->count; i++)
        load->members[i].caller->close(load->members[i].caller);
    free(load);
}
