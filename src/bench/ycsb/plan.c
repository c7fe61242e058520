/* plan.c (untrusted): the ycsb suite's names and defaults. */
#include <string.h>

#include "bench/oltp/venue.h"
#include "bench/ycsb/dataset.h"
#include "common/payload.h"

const char *const ycsb_part_names[YCSB_PARTS] = { "A", "B", "C", "U", "cost", "memory" };
const char *const ycsb_engine_names[YCSB_ENGINES] = { "client-encryption", "server-encryption", "sql",
                                                      "redis" };
const unsigned ycsb_read_percents[YCSB_WORKLOADS] = { 50, 95, 100, 5 };

static const struct ycsb_plan full = { .clients = 16,
                                       .keys = 10000,
                                       .memory_keys = 100000,
                                       .sizes = { 16, 64, 256, 1024, 4096, 16384 } },
                              quick = {
                                  .clients = 4, .keys = 500, .memory_keys = 2000, .sizes = { 16, 16384 }
                              };

static ss_status choose_parts(struct ycsb_plan *plan, const char *name, struct ss_error *error)
{
    bool has_one = false;

    for (size_t part = 0; part < YCSB_PARTS; part++)
        has_one |= plan->parts[part] = !name || strcasecmp(name, ycsb_part_names[part]) == 0;
    return has_one ? SS_OK : ss_fail(error, SS_INVALID, "--only takes A, B, C, U, cost or memory");
}

static ss_status choose_value_sizes(struct ycsb_plan *plan, char *list, struct ss_error *error)
{
    size_t count = 0;

    for (char *item = NULL; (item = strsep(&list, ",")); count++) {
        uint64_t size = 0;

        if (parse_size(item, "size of a value", DATASET_VALUE_BYTES_MIN, KV_VALUE_BYTES_MAX, &size, error))
            return SS_INVALID;
        if (count == YCSB_SIZES_MAX || (count && size <= plan->sizes[count - 1]))
            return ss_fail(error, SS_INVALID, "--size takes up to %d rising sizes, such as 16,1KiB",
                           YCSB_SIZES_MAX);
        plan->sizes[count] = (unsigned)size;
    }
    return SS_OK;
}

ss_status ycsb_complete_plan(struct ycsb_plan *plan, const char *part, char *sizes, struct ss_error *error)
{
    const struct ycsb_plan *usual = plan->quick ? &quick : &full;

    plan->memory_keys = plan->keys ? plan->keys : usual->memory_keys;
    plan->keys = plan->keys ? plan->keys : usual->keys;
    plan->clients = plan->clients ? plan->clients : usual->clients;
    if (!sizes)
        memcpy(plan->sizes, usual->sizes, sizeof plan->sizes);
    if (!plan->transports[0]) {
        plan->transports[0] = "tcp";
        plan->transports[1] = "shm";
    }
    if (choose_parts(plan, part, error) || choose_value_sizes(plan, sizes, error))
        return SS_INVALID;
    if ((plan->has_redis || sizes) && !memchr(plan->parts, true, YCSB_WORKLOADS))
        return ss_fail(error, SS_INVALID,
                       "--size and --redis are for the workloads: leave them out of --only %s", part);
    if (plan->keys < plan->clients)
        return ss_fail(error, SS_INVALID, "each client needs a key to update: raise --keys to %u",
                       plan->clients);
    return venue_check_address(plan->transports[0], plan->rdma_address, error);
}
