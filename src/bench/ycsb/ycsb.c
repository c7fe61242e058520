#include "bench/ycsb/ycsb.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/scratch.h"
#include "bench/steps.h"
#include "bench/ycsb/meter.h"
#include "bench/ycsb/outcome.h"
#include "common/serving.h"
#include "console/progress.h"
#include "host/disk.h"

#define METERED_ENGINES YCSB_SQL /* those before it */

enum {
    COST_SIZES = 2,
    ROW_OVERHEAD_BYTES = 256
};

static const unsigned cost_sizes[COST_SIZES] = { YCSB_SMALL_BYTES, YCSB_LARGE_BYTES };

/* A server for each engine, so that none finds another's values. Redis's has no station. */
struct site {
    struct station station;
    struct dataset datasets[COST_SIZES];
};

struct games {
    const struct ycsb_plan *plan;
    const char *folder;
    struct report *report;
    struct site sites[YCSB_ENGINES], metered[METERED_ENGINES], weighed;
    unsigned databases;
    struct ycsb_outcome outcome;
};

static bool has_workloads(const struct ycsb_plan *plan)
{
    return memchr(plan->parts, true, YCSB_WORKLOADS);
}

/* Twice what the values take: the pool rounds their sizes up, and a load replaces the one before it. */
static uint64_t room_needed(const struct ycsb_plan *plan)
{
    unsigned largest = YCSB_LARGE_BYTES;

    for (const unsigned *size = plan->sizes; *size; size++)
        largest = MAX(*size, largest);
    return MIN(64 * MIB + 2 * (uint64_t)plan->keys * (largest + ROW_OVERHEAD_BYTES), KV_POOL_BYTES_MAX);
}

/* The warm store holds the whole table, as memory does the other stores. */
static ss_status start_site(struct games *games, struct site *site, enum ycsb_engine engine, bool is_metered,
                            struct ss_error *error)
{
    const struct ycsb_plan *plan = games->plan;
    struct url_text urls[STATION_URLS_MAX];
    char path[PATH_MAX], room[48];
    struct station_plan server = { .path = path,
                                   .flags = { room, is_metered ? "--ecall" : NULL },
                                   .wrap_engine = is_metered ? meter_wrap : NULL };

    snprintf(room, sizeof room, "--%s-size=%" PRIu64, engine == YCSB_SQL ? "warm" : "kv", room_needed(plan));
    for (size_t i = 0; i < STATION_URLS_MAX && plan->transports[i]; i++) {
        urls[i] = station_url(plan->transports[i], plan->rdma_address);
        server.urls[i] = urls[i].text;
    }
    if (!format_path(path, "%s/%u.db", games->folder, games->databases++))
        return disk_fail(error, "make a database in", games->folder);
    return station_start(&site->station, &server, error);
}

static ss_status start_sites(struct games *games, struct ss_error *error)
{
    const struct ycsb_plan *plan = games->plan;

    if (meter_create(error))
        return error->status;
    for (enum ycsb_engine engine = 0; engine < YCSB_REDIS; engine++)
        if ((has_workloads(plan) && start_site(games, &games->sites[engine], engine, false, error)) ||
            (plan->parts[YCSB_COST] && engine < METERED_ENGINES &&
             start_site(games, &games->metered[engine], engine, true, error)))
            return error->status;
    return plan->parts[YCSB_MEMORY] ? start_site(games, &games->weighed, YCSB_CLIENT_ENCRYPTS, false, error)
                                    : SS_OK;
}

/* It is not kept open, since a server looks at idle connections too. */
static ss_status open_loader(const struct ycsb_plan *plan, const struct site *site, enum ycsb_engine engine,
                             struct shelf **loader, struct ss_error *error)
{
    return shelf_open(engine, site->station.urls[plan->transports[1] ? 1 : 0].text, loader, error);
}

static ss_status blame(enum ycsb_engine engine, struct ss_error *error)
{
    struct ss_error cause = *error;

    return ss_fail(error, cause.status, "%s: %s", ycsb_engine_names[engine], cause.message);
}

/* The datasets of a site have different keys. */
static ss_status load(const struct ycsb_plan *plan, struct site *site, enum ycsb_engine engine,
                      unsigned which, unsigned count, unsigned size, struct ss_error *error)
{
    struct dataset *dataset = &site->datasets[which];
    struct shelf *loader = NULL;

    dataset_free(dataset);
    *dataset = (struct dataset){ which * count, count, .size = size };
    if (open_loader(plan, site, engine, &loader, error))
        return blame(engine, error);

    ss_status status = dataset_load(dataset, loader, error);

    loader->close(loader);
    return status ? blame(engine, error) : SS_OK;
}

static void add_heat(struct games *games, struct site *site, unsigned which, size_t link, struct heat heat)
{
    heat.transport = heat.engine == YCSB_REDIS ? "tcp" : games->plan->transports[link];
    heat.url = site->station.urls[link].text;
    heat.dataset = &site->datasets[which];
    games->outcome.heats[games->outcome.heat_count++] = heat;
}

static void add_rate_heats(struct games *games, unsigned size, enum ycsb_part workload)
{
    for (size_t link = 0; games->plan->transports[link]; link++)
        for (enum ycsb_engine engine = 0; engine < YCSB_REDIS; engine++)
            add_heat(games, &games->sites[engine], 0, link, (struct heat){ engine, workload, .size = size });
    if (games->plan->has_redis)
        add_heat(games, &games->sites[YCSB_REDIS], 0, 0, (struct heat){ YCSB_REDIS, workload, .size = size });
}

static void add_cost_heats(struct games *games, enum ycsb_part workload)
{
    for (size_t link = 0; games->plan->transports[link]; link++)
        for (unsigned which = 0; which < COST_SIZES; which++)
            for (enum ycsb_engine engine = 0; engine < METERED_ENGINES; engine++)
                add_heat(games, &games->metered[engine], which, link,
                         (struct heat){ engine, workload, .size = cost_sizes[which],
                                        .metered = &games->metered[engine].station });
}

static void add_heats(struct games *games)
{
    const struct ycsb_plan *plan = games->plan;

    for (const unsigned *size = plan->sizes; *size; size++)
        for (enum ycsb_part workload = 0; workload < YCSB_WORKLOADS; workload++)
            if (plan->parts[workload])
                add_rate_heats(games, *size, workload);
    if (plan->parts[YCSB_COST]) {
        add_cost_heats(games, YCSB_C);
        add_cost_heats(games, YCSB_U);
    }
    steps_expect((unsigned)games->outcome.heat_count * plan->repeats + plan->parts[YCSB_MEMORY]);
}

/* Those that are compared follow each other closely in every round. A load waits for its first heat. */
static ss_status hold_group(struct games *games, struct heat *first, const struct heat *end,
                            struct ss_error *error)
{
    const struct ycsb_plan *plan = games->plan;

    for (unsigned round = 0; round < plan->repeats; round++) {
        for (struct heat *heat = first; heat < end; heat++) {
            struct site *site = (heat->metered ? games->metered : games->sites) + heat->engine;

            step_begin("ycsb: round %u of %u, %s, %s of %s over %s", round + 1, plan->repeats,
                       ycsb_engine_names[heat->engine], ycsb_part_names[heat->workload],
                       format_size(heat->size).text, heat->transport);
            if (heat->dataset->size != heat->size &&
                load(plan, site, heat->engine, (unsigned)(heat->dataset - site->datasets), plan->keys,
                     heat->size, error))
                return error->status;
            if (heat_run(heat, plan, round, error))
                return blame(heat->engine, error);
        }
    }
    progress_clear();
    ycsb_report_heats(games->report, plan, &games->outcome, first, end);
    return SS_OK;
}

static ss_status hold_heats(struct games *games, struct ss_error *error)
{
    struct heat *first = games->outcome.heats, *last = first + games->outcome.heat_count;

    for (struct heat *end = first; first < last; first = end) {
        while (end < last && (first->metered || (!end->metered && end->size == first->size)))
            end++;
        if (hold_group(games, first, end, error))
            return error->status;
    }
    return SS_OK;
}

static ss_status weigh(struct games *games, struct ss_error *error)
{
    const struct ycsb_plan *plan = games->plan;
    struct ycsb_outcome *outcome = &games->outcome;
    struct shelf *shelf = NULL;
    double start = seconds_now();

    step_begin("ycsb: memory");
    if (load(plan, &games->weighed, YCSB_CLIENT_ENCRYPTS, 0, plan->memory_keys, YCSB_SMALL_BYTES, error) ||
        open_loader(plan, &games->weighed, YCSB_CLIENT_ENCRYPTS, &shelf, error))
        return error->status;
    outcome->memory.seconds = seconds_now() - start;

    bool failed = shelf_read_stat(shelf, "kv_keys", &outcome->memory.keys, error) ||
                  shelf_read_stat(shelf, "kv_trusted_bytes", &outcome->memory.trusted_bytes, error) ||
                  shelf_read_stat(shelf, "kv_pool_bytes", &outcome->memory.pool_bytes, error);

    shelf->close(shelf);
    progress_clear();
    if (!failed)
        ycsb_report_memory(games->report, outcome);
    return failed ? error->status : SS_OK;
}

static ss_status hold_games(struct games *games, struct ss_error *error)
{
    const struct ycsb_plan *plan = games->plan;

    if (start_sites(games, error) || (plan->has_redis && redis_inspect(games->outcome.redis_version, error)))
        return error->status;
    add_heats(games);
    ycsb_report_facts(games->report, plan, &games->outcome);
    if (hold_heats(games, error) || (plan->parts[YCSB_MEMORY] && weigh(games, error)))
        return error->status;
    ycsb_report_targets(games->report, plan, &games->outcome);
    return SS_OK;
}

static void leave_site(struct site *site)
{
    station_stop(&site->station);
    for (size_t which = 0; which < COST_SIZES; which++)
        dataset_free(&site->datasets[which]);
}

static void tear_down(struct games *games)
{
    const struct dataset *in_redis = games->sites[YCSB_REDIS].datasets;
    struct ss_error error;

    if (in_redis->versions && redis_remove(in_redis, &error))
        fprintf(stderr, "sqlshield bench: keys that start with `user` are left in Redis: %s\n",
                error.message);
    for (size_t engine = 0; engine < YCSB_ENGINES; engine++)
        leave_site(&games->sites[engine]);
    for (size_t engine = 0; engine < METERED_ENGINES; engine++)
        leave_site(&games->metered[engine]);
    leave_site(&games->weighed);
}

ss_status ycsb_suite_run(const struct ycsb_plan *plan, const char *folder, struct report *report,
                         struct ss_error *error)
{
    struct scratch scratch;

    if (scratch_enter(&scratch, folder, error))
        return error->status;

    struct games *games = calloc(1, sizeof *games);

    if (!games)
        return ss_fail(error, SS_NOMEM, "out of memory");
    games->plan = plan;
    games->folder = scratch.path;
    games->report = report;

    ss_status status = hold_games(games, error);

    progress_clear();
    tear_down(games);
    free(games);
    return status;
}
