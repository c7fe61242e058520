#include "bench/server/server.h"

#include <stdlib.h>
#include <string.h>

#include "bench/scratch.h"
#include "bench/server/load.h"
#include "bench/server/report.h"
#include "bench/server/station.h"
#include "bench/steps.h"
#include "bench/suite.h"
#include "console/progress.h"
#include "host/disk.h"

enum {
    FULL_ROWS = 100000,
    QUICK_ROWS = 5000
};

enum station_kind {
    STATION_NATIVE,
    STATION_SQLSHIELD,
    STATION_ECALL,
    STATION_COUNT
};

static const struct {
    caller_opener *open;
    enum station_kind station;
    enum link_kind link;
} contenders[SERVER_CONTENDERS] = {
    [NATIVE_TCP] = { caller_open_native, STATION_NATIVE, LINK_TCP },
    [SQLSHIELD_TCP] = { caller_open_sqlshield, STATION_SQLSHIELD, LINK_TCP },
    [ECALL_TCP] = { caller_open_sqlshield, STATION_ECALL, LINK_TCP },
    [POSTGRES_TCP] = { caller_open_postgres },
    [NATIVE_SHM] = { caller_open_native, STATION_NATIVE, LINK_SHM },
    [SQLSHIELD_SHM] = { caller_open_sqlshield, STATION_SQLSHIELD, LINK_SHM },
};

struct meet {
    const struct server_plan *plan;
    struct server_outcome *outcome;
    double seconds; /* of a turn */
    struct station stations[STATION_COUNT];
    struct caller *stewards[SERVER_CONTENDERS]; /* they load the rows and read the counters */
    bool has_postgres_table;
};

const char *const server_transports[] = { [LINK_TCP] = "tcp", [LINK_SHM] = "shm", NULL };

ss_status server_choose_crowds(struct server_plan *plan, char *list, struct ss_error *error)
{
    size_t count = 0;

    memset(plan->crowds, 0, sizeof plan->crowds);
    for (char *item = NULL, *end = NULL; (item = strsep(&list, ","));) {
        unsigned long clients = strtoul(item, &end, 10);

        if (*end || clients > BENCH_CLIENTS_MAX || count == CROWDS_MAX ||
            clients <= (count ? plan->crowds[count - 1] : 0))
            return ss_fail(error, SS_INVALID,
                           "--clients takes up to %d rising numbers from 1 to %d, such as 1,4,64", CROWDS_MAX,
                           BENCH_CLIENTS_MAX);
        plan->crowds[count++] = (unsigned)clients;
    }
    return SS_OK;
}

static const char *url_of(const struct meet *meet, size_t id)
{
    return meet->stations[contenders[id].station].urls[contenders[id].link].text;
}

static ss_status set_up(struct meet *meet, const char *folder, struct ss_error *error)
{
    for (enum station_kind kind = 0; kind < STATION_COUNT; kind++) {
        char path[PATH_MAX];
        struct station_plan plan = { .path = path,
                                     .is_native = kind == STATION_NATIVE,
                                     .urls = { STATION_TCP, STATION_SHM },
                                     .flags = { kind == STATION_ECALL ? "--ecall" : NULL } };

        if (!format_path(path, "%s/%d.db", folder, (int)kind))
            return disk_fail(error, "make a database in", folder);
        if (station_start(&meet->stations[kind], &plan, error))
            return error->status;
    }
    for (size_t id = 0; id < SERVER_CONTENDERS; id++) {
        struct caller **steward = &meet->stewards[id];

        if (id == POSTGRES_TCP && !meet->plan->has_postgres)
            continue;
        if (contenders[id].open(url_of(meet, id), steward, error) ||
            (contenders[id].link == LINK_TCP && (*steward)->load(*steward, meet->outcome->rows, error)))
            return error->status;
        if (id == POSTGRES_TCP) {
            meet->has_postgres_table = true;
            caller_postgres_version(*steward, meet->outcome->postgres_version,
                                    sizeof meet->outcome->postgres_version);
        }
    }
    return SS_OK;
}

static void tear_down(struct meet *meet)
{
    struct ss_error error;
    struct caller *postgres = meet->stewards[POSTGRES_TCP];

    if (meet->has_postgres_table && postgres->run(postgres, "DROP TABLE " LOOKUP_TABLE, &error))
        fprintf(stderr, "sqlshield bench: the table " LOOKUP_TABLE " is left: %s\n", error.message);
    for (size_t id = 0; id < SERVER_CONTENDERS; id++)
        if (meet->stewards[id])
            meet->stewards[id]->close(meet->stewards[id]);
    for (size_t kind = 0; kind < STATION_COUNT; kind++)
        station_stop(&meet->stations[kind]);
}

static ss_status count_transitions(const struct meet *meet, size_t id, uint64_t *count,
                                   struct ss_error *error)
{
    return contenders[id].open == caller_open_sqlshield
               ? caller_count_transitions(meet->stewards[id], count, error)
               : SS_OK;
}

/* A quarter as long comes first, to fill the caches. */
static ss_status take_turn(struct meet *meet, size_t crowd, size_t id, unsigned round, struct ss_error *error)
{
    struct server_standing *standing = &meet->outcome->standings[crowd][id];
    struct load *load = NULL;
    struct tally tally = { 0 };
    uint64_t before = 0, after = 0;

    step_begin("server: round %u of %u, %u over %s", round + 1, meet->plan->repeats,
               meet->plan->crowds[crowd], server_transports[contenders[id].link]);

    bool failed = load_create(contenders[id].open, url_of(meet, id), meet->plan->crowds[crowd],
                              meet->outcome->rows, &load, error) ||
                  load_run(load, meet->seconds / 4, &tally, error) ||
                  count_transitions(meet, id, &before, error) ||
                  load_run(load, meet->seconds, &tally, error) || count_transitions(meet, id, &after, error);

    load_destroy(load);
    if (failed)
        return error->status;
    standing->per_second[round] = (double)tally.requests / tally.seconds;
    standing->requests += tally.requests;
    standing->seconds += tally.seconds;
    standing->transitions += after - before;
    return SS_OK;
}

static ss_status watch_idling(struct meet *meet, unsigned clients, struct ss_error *error)
{
    const struct station *station = &meet->stations[STATION_SQLSHIELD];
    struct load *load = NULL;
    ss_status status = load_create(caller_open_sqlshield, url_of(meet, SQLSHIELD_TCP), clients,
                                   meet->outcome->rows, &load, error);
    double start = seconds_now(), used = station_seconds(station);

    sleep_for(status ? 0 : 2 * meet->seconds);
    meet->outcome->idle_share = (station_seconds(station) - used) / (seconds_now() - start);
    load_destroy(load);
    return status;
}

static bool takes_part(const struct meet *meet, size_t id)
{
    return meet->stewards[id] &&
           (!meet->plan->transport || meet->plan->transport == server_transports[contenders[id].link]);
}

/* A round takes in every crowd, so that their rates can be compared too. */
static ss_status hold(struct meet *meet, struct ss_error *error)
{
    const struct server_plan *plan = meet->plan;
    size_t crowd = 0;

    steps_expect(1);
    for (crowd = 0; plan->crowds[crowd]; crowd++)
        for (size_t id = 0; id < SERVER_CONTENDERS; id++)
            steps_expect(takes_part(meet, id) ? plan->repeats : 0);
    for (unsigned round = 0; round < plan->repeats; round++)
        for (crowd = 0; plan->crowds[crowd]; crowd++)
            for (size_t id = 0; id < SERVER_CONTENDERS; id++)
                if (takes_part(meet, id) && take_turn(meet, crowd, id, round, error))
                    return error->status;
    step_begin("server: idle");
    return watch_idling(meet, plan->crowds[crowd - 1], error);
}

ss_status server_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error)
{
    static const unsigned full[CROWDS_MAX + 1] = { 1, 4, 16, 64, 200 }, quick[CROWDS_MAX + 1] = { 1, 8 };
    struct server_outcome outcome = { .rows = plan->quick ? QUICK_ROWS : FULL_ROWS };
    struct meet meet = { .plan = plan, .outcome = &outcome, .seconds = plan->quick ? 0.2 : 1 };
    struct scratch scratch;

    if (!plan->crowds[0])
        memcpy(plan->crowds, plan->quick ? quick : full, sizeof plan->crowds);
    if (scratch_enter(&scratch, folder, error))
        return error->status;

    ss_status status = set_up(&meet, scratch.path, error);

    if (!status)
        server_report_facts(report, plan, &outcome);
    if (!status)
        status = hold(&meet, error);
    progress_clear();
    tear_down(&meet);
    if (!status)
        server_report_outcome(report, plan, &outcome);
    return status;
}
