#include "bench/server/proxied.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "bench/scratch.h"
#include "bench/server/load.h"
#include "bench/server/standing.h"
#include "bench/server/station.h"
#include "bench/steps.h"
#include "console/progress.h"
#include "host/disk.h"

#define TARGET_RATIO 0.5

enum {
    FULL_ROWS = 100000,
    QUICK_ROWS = 5000,
    TURNS_A_ROUND = 5
};

enum {
    DIRECT,
    BY_LOOPBACK,
    BY_UNIX_SOCKET,
    ROUTES
};

static const char *const route_names[ROUTES] = { "direct", "proxy", "proxy-unix" };

struct race {
    const struct server_plan *plan;
    unsigned rows;
    int folder; /* the proxy inherits it: its path may be too long for a socket's */
    struct station stations[ROUTES];
    struct server_standing standings[CROWDS_MAX][ROUTES];
};

static ss_status set_up(struct race *race, const char *folder, struct ss_error *error)
{
    const char *url = race->stations[DIRECT].urls[0].text;
    char path[PATH_MAX], socket[64];
    struct caller *steward = NULL;

    if (!format_path(path, "%s/proxied.db", folder) || (race->folder = open(folder, O_PATH)) < 0)
        return disk_fail(error, "make a database in", folder);
    snprintf(socket, sizeof socket, "/proc/self/fd/%d:5432", race->folder);

    struct station_plan server = { .path = path, .urls = { STATION_TCP } };
    struct station_plan proxy = { .path = url, .urls = { "127.0.0.1:0" }, .is_proxy = true };
    struct station_plan local = { .path = url, .urls = { socket }, .is_proxy = true };
    bool failed = station_start(&race->stations[DIRECT], &server, error) ||
                  station_start(&race->stations[BY_LOOPBACK], &proxy, error) ||
                  station_start(&race->stations[BY_UNIX_SOCKET], &local, error) ||
                  caller_open_sqlshield(url, &steward, error) || steward->load(steward, race->rows, error);

    if (steward)
        steward->close(steward);
    return failed ? error->status : SS_OK;
}

/* The machine's speed drifts, so the routes take short turns. The first of each only fills the caches. */
static ss_status run_round(struct race *race, size_t crowd, unsigned round, struct ss_error *error)
{
    unsigned clients = race->plan->crowds[crowd], turns = race->plan->quick ? 1 : TURNS_A_ROUND;
    struct load *loads[ROUTES] = { 0 };
    struct tally sums[ROUTES] = { 0 };
    ss_status status = SS_OK;

    step_begin("proxy: round %u of %u, %u at once", round + 1, race->plan->repeats, clients);
    for (size_t route = 0; route < ROUTES && !status; route++)
        status = load_create(route == DIRECT ? caller_open_sqlshield : caller_open_libpq,
                             race->stations[route].urls[0].text, clients, race->rows, &loads[route], error);
    for (unsigned turn = 0; turn < (turns + 1) * ROUTES && !status; turn++) {
        struct tally tally = { 0 };

        status = load_run(loads[turn % ROUTES], race->plan->quick ? 0.05 : 0.2, &tally, error);
        sums[turn % ROUTES].requests += turn < ROUTES ? 0 : tally.requests;
        sums[turn % ROUTES].seconds += turn < ROUTES ? 0 : tally.seconds;
    }
    for (size_t route = 0; route < ROUTES; route++) {
        load_destroy(loads[route]);
        if (!status)
            standing_add(&race->standings[crowd][route], round, sums[route]);
    }
    return status;
}

static void report_race(struct report *report, const struct race *race)
{
    static const struct table_column columns[] = {
        ENGINE_COLUMN,
        { .title = "clients", .key = "clients" },
        { .title = "a second", .key = "per_second" },
        { .title = "/ direct", .key = "rate_to_direct", .decimals = 2, .has_bar = true },
        { 0 },
    };
    const struct server_plan *plan = race->plan;
    double worst = INFINITY;

    for (size_t crowd = 0; plan->crowds[crowd]; crowd++)
        for (size_t route = 0; route < ROUTES; route++) {
            const struct server_standing *all = race->standings[crowd];
            double ratio = median_ratio(all[route].per_second, all[DIRECT].per_second, plan->repeats);
            struct record *run = report_run(report, route_names[route]);

            record_count(run, "clients", plan->crowds[crowd]);
            figure_add_point(&report->figure, route_names[route], plan->crowds[crowd],
                             standing_record(run, &all[route], plan->repeats));
            record_number(run, "rate_to_direct", ratio, 4);
            worst = route == BY_LOOPBACK ? fmin(worst, ratio) : worst;
        }
    report_say(report, "\nPrepared point selects, over TCP\n");
    report_table(report, columns);

    struct record *target = record_append(&report->lists, "targets");

    record_text(target, "target", "selects through the proxy, times the direct client's rate");
    record_number(target, "limit", TARGET_RATIO, 2);
    record_number(target, "figure", worst, 4);
    record_truth(target, "met", worst >= TARGET_RATIO, !plan->quick);
    if (!plan->quick)
        report_say(report, "\nTarget: the proxy keeps %.2f of the direct client's rate. It is %s: %.2f\n",
                   TARGET_RATIO, worst >= TARGET_RATIO ? "met" : "MISSED", worst);
}

ss_status proxy_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                          struct ss_error *error)
{
    static const unsigned usual[CROWDS_MAX + 1] = { 1, 16 };
    struct race race = { .plan = plan, .rows = plan->quick ? QUICK_ROWS : FULL_ROWS, .folder = -1 };
    struct scratch scratch;

    if (!plan->crowds[0])
        memcpy(plan->crowds, usual, sizeof plan->crowds);
    if (scratch_enter(&scratch, folder, error))
        return error->status;
    figure_describe(&report->figure, "Clients (log scale)", "Selects a second",
                    "proxy: libpq through the proxy, beside the direct client");
    report->figure.log_x = true;
    report_heading(report, "every answer is checked");
    for (size_t crowd = 0; plan->crowds[crowd]; crowd++)
        steps_expect(plan->repeats);

    ss_status status = set_up(&race, scratch.path, error);

    for (unsigned round = 0; round < plan->repeats; round++)
        for (size_t crowd = 0; plan->crowds[crowd] && !status; crowd++)
            status = run_round(&race, crowd, round, error);
    progress_clear();
    for (size_t route = ROUTES; route--;)
        station_stop(&race.stations[route]);
    close_quietly(race.folder);
    if (!status)
        report_race(report, &race);
    return status;
}
