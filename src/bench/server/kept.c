#include "bench/server/kept.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "bench/scratch.h"
#include "bench/server/load.h"
#include "bench/server/standing.h"
#include "bench/server/station.h"
#include "bench/steps.h"
#include "channel/identity.h"
#include "console/progress.h"
#include "host/disk.h"
#include "host/home.h"
#include "keeper/account.h"
#include "keeper/host_key.h"
#include "keeper/own_key.h"

#define KEPT_NAME "bench"
#define TARGET_RATIO 0.7

enum {
    ROWS = 10000,
    TARGET_WRITERS = 16
};

enum {
    IN_A_FILE,
    AT_A_KEEPER,
    ANCHORS
};

enum {
    COMMITS,
    SELECTS,
    PARTS
};

static const char *const anchor_names[ANCHORS] = { "file anchor", "keeper" };
static const char *const part_names[PARTS] = { "commits", "selects" };

static const struct table_column columns[] = {
    ENGINE_COLUMN,
    { .title = "clients", .key = "clients" },
    { .title = "a second", .key = "per_second" },
    { .title = "lowest", .key = "lowest_per_second" },
    { .title = "highest", .key = "highest_per_second" },
    { .title = "/ file", .key = "rate_to_file_anchor", .decimals = 2, .has_bar = true },
    { 0 },
};

struct match {
    const struct server_plan *plan;
    struct station keeper, stations[ANCHORS];
    struct caller *stewards[ANCHORS];
    uint64_t commits[ANCHORS]; /* all that were acknowledged, timed or not */
    struct server_standing standings[PARTS][CROWDS_MAX][ANCHORS];
};

static ss_status allow_this_host(uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES], struct ss_error *error)
{
    struct account wanted = { .host_count = 1 };
    struct ledger *ledger = NULL;
    char folder[PATH_MAX];
    bool is_new = false;
    bool failed = home_path("keeper", folder, error) || host_key_public(wanted.hosts[0], error) ||
                  ledger_open(&(struct ledger_settings){ .folder = folder }, &ledger, error) ||
                  own_key_load(ledger, NULL, fingerprint, error) ||
                  account_allow(ledger, KEPT_NAME, &wanted, &is_new, error);

    ledger_close(ledger);
    return failed ? error->status : SS_OK;
}

static ss_status start_server(struct match *match, size_t anchor, const char *folder,
                              const uint8_t *fingerprint, struct ss_error *error)
{
    char path[PATH_MAX], url[sizeof "--keeper=" + URL_BYTES],
        key[sizeof "--keeper-key=" + sizeof(struct key_text)];
    struct station_plan plan = { .path = path,
                                 .urls = { STATION_TCP },
                                 .flags = { url, key, "--keeper-name=" KEPT_NAME } };

    snprintf(url, sizeof url, "--keeper=%s", match->keeper.urls[0].text);
    snprintf(key, sizeof key, "--keeper-key=%s", fingerprint_format(fingerprint).text);
    if (anchor == IN_A_FILE)
        plan.flags[0] = NULL;
    if (!format_path(path, "%s/%zu.db", folder, anchor))
        return disk_fail(error, "make a database in", folder);
    return station_start(&match->stations[anchor], &plan, error);
}

static ss_status set_up(struct match *match, const char *folder, struct ss_error *error)
{
    uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES] = { 0 };

    if (allow_this_host(fingerprint, error) ||
        station_start(
            &match->keeper,
            &(struct station_plan){ .path = "a keeper", .urls = { STATION_TCP }, .is_keeper = true }, error))
        return error->status;
    for (size_t anchor = 0; anchor < ANCHORS; anchor++) {
        struct caller **steward = &match->stewards[anchor];

        if (start_server(match, anchor, folder, fingerprint, error) ||
            caller_open_sqlshield(match->stations[anchor].urls[0].text, steward, error) ||
            (*steward)->load(*steward, ROWS, error) ||
            (*steward)->run(*steward,
                            "ALTER TABLE " LOOKUP_TABLE " ADD COLUMN n; UPDATE " LOOKUP_TABLE " SET n = 0",
                            error))
            return error->status;
    }
    return SS_OK;
}

/* A quarter as long comes first, to fill the caches. */
static ss_status take_turn(struct match *match, size_t part, size_t crowd, size_t anchor, unsigned round,
                           struct ss_error *error)
{
    struct server_standing *standing = &match->standings[part][crowd][anchor];
    unsigned clients = match->plan->crowds[crowd];
    double seconds = match->plan->quick ? 0.2 : 2;
    struct tally warming = { 0 }, timed = { 0 };
    struct load *load = NULL;

    step_begin("keeper: round %u of %u, %s by %u", round + 1, match->plan->repeats, part_names[part],
               clients);

    bool failed = load_create(part == COMMITS ? caller_open_writer : caller_open_sqlshield,
                              match->stations[anchor].urls[0].text, clients, ROWS, &load, error) ||
                  load_run(load, seconds / 4, &warming, error) || load_run(load, seconds, &timed, error);

    load_destroy(load);
    if (failed)
        return error->status;
    match->commits[anchor] += part == COMMITS ? clients + warming.requests + timed.requests : 0;
    standing_add(standing, round, timed);
    return SS_OK;
}

static ss_status check_commits(const struct match *match, size_t anchor, struct ss_error *error)
{
    char sql[256];

    snprintf(sql, sizeof sql,
             "CREATE TEMP TABLE checked(n CONSTRAINT \"every commit counts once\" CHECK (n = %" PRIu64 "));"
             "INSERT INTO checked SELECT sum(n) FROM " LOOKUP_TABLE,
             match->commits[anchor]);
    return match->stewards[anchor]->run(match->stewards[anchor], sql, error);
}

static ss_status hold(struct match *match, struct ss_error *error)
{
    const struct server_plan *plan = match->plan;

    for (size_t crowd = 0; plan->crowds[crowd]; crowd++)
        steps_expect(plan->repeats * PARTS * ANCHORS);
    for (unsigned round = 0; round < plan->repeats; round++)
        for (size_t crowd = 0; plan->crowds[crowd]; crowd++)
            for (size_t turn = 0; turn < (size_t)PARTS * ANCHORS; turn++)
                if (take_turn(match, turn / ANCHORS, crowd, (turn + round) % ANCHORS, round, error))
                    return error->status;
    return check_commits(match, IN_A_FILE, error) ? error->status : check_commits(match, AT_A_KEEPER, error);
}

static double ratio_of(const struct match *match, size_t part, size_t crowd, size_t anchor)
{
    const struct server_standing *both = match->standings[part][crowd];

    return median_ratio(both[anchor].per_second, both[IN_A_FILE].per_second, match->plan->repeats);
}

static void add_run(struct report *report, const struct match *match, size_t part, size_t crowd,
                    size_t anchor)
{
    const struct server_standing *standing = &match->standings[part][crowd][anchor];
    struct record *run = report_run(report, anchor_names[anchor]);
    char series[FIGURE_NAME_BYTES];

    record_text(run, "part", part_names[part]);
    record_count(run, "clients", match->plan->crowds[crowd]);

    struct spread rates = standing_record(run, standing, match->plan->repeats);

    record_number(run, "rate_to_file_anchor", ratio_of(match, part, crowd, anchor), 4);
    snprintf(series, sizeof series, "%s, %s", part_names[part], anchor_names[anchor]);
    figure_add_point(&report->figure, series, match->plan->crowds[crowd], rates);
}

static void add_target(struct report *report, const struct match *match)
{
    struct record *target = record_append(&report->lists, "targets");
    double figure = NAN;

    for (size_t crowd = 0; match->plan->crowds[crowd]; crowd++)
        if (match->plan->crowds[crowd] == TARGET_WRITERS)
            figure = ratio_of(match, COMMITS, crowd, AT_A_KEEPER);

    bool is_judged = !isnan(figure) && !match->plan->quick;
    record_text(target, "target", "commits by 16 writers, times the file anchor's rate");
    record_number(target, "limit", TARGET_RATIO, 2);
    record_number(target, "figure", figure, 4);
    record_truth(target, "met", figure >= TARGET_RATIO, is_judged);
    if (is_judged)
        report_say(
            report,
            "\nTarget: with %d writers, at least %.2f times the file anchor's commits. It is %s: %.2f\n",
            TARGET_WRITERS, TARGET_RATIO, figure >= TARGET_RATIO ? "met" : "MISSED", figure);
}

static void report_match(struct report *report, const struct match *match)
{
    for (size_t part = 0; part < PARTS; part++) {
        for (size_t crowd = 0; match->plan->crowds[crowd]; crowd++)
            for (size_t anchor = 0; anchor < ANCHORS; anchor++)
                add_run(report, match, part, crowd, anchor);
        report_say(report, "\n%s\n", part == COMMITS ? "Durable updates of one row" : "Point selects");
        report_table(report, columns);
    }
    add_target(report, match);
}

ss_status keeper_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error)
{
    static const unsigned usual[CROWDS_MAX + 1] = { 1, TARGET_WRITERS };
    struct match match = { .plan = plan };
    struct scratch scratch;

    if (!plan->crowds[0])
        memcpy(plan->crowds, usual, sizeof plan->crowds);
    if (scratch_enter(&scratch, folder, error))
        return error->status;
    record_text(&report->facts, "file_system", scratch.file_system);
    figure_describe(&report->figure, "Clients (log scale)", "Requests a second (log scale)",
                    "keeper: a loopback keeper beside the file anchor");
    report->figure.log_x = report->figure.log_y = true;
    report_heading(report, "every answer, and the count of commits, is checked");
    report_say(report, "The keeper's state and both databases are on one %s file system.\n",
               scratch.file_system);

    bool failed = set_up(&match, scratch.path, error) || hold(&match, error);

    progress_clear();
    for (size_t anchor = 0; anchor < ANCHORS; anchor++) {
        if (match.stewards[anchor])
            match.stewards[anchor]->close(match.stewards[anchor]);
        station_stop(&match.stations[anchor]);
    }
    station_stop(&match.keeper);
    if (failed)
        return error->status;
    report_match(report, &match);
    return SS_OK;
}
