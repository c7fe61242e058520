#include "bench/server/granted.h"

#include <string.h>

#include "bench/scratch.h"
#include "bench/server/load.h"
#include "bench/server/standing.h"
#include "bench/server/station.h"
#include "bench/steps.h"
#include "client/users.h"
#include "console/progress.h"
#include "host/disk.h"

#define TARGET_RATIO 0.97
#define MEMBER "member"

enum {
    ROWS = 100000,
    /* The machine's speed drifts by more than the target, so the turns are short and many. */
    TURNS_A_ROUND = 40
};

enum {
    BY_ROLE,
    BY_GRANT,
    BY_VIEW,
    BY_PROCEDURE,
    WAYS
};

static const struct {
    const char *name, *sql;
} ways[WAYS] = {
    { "owner", "SELECT v FROM " LOOKUP_TABLE " WHERE k = ?" },
    { "columns", "SELECT v FROM " LOOKUP_TABLE " WHERE k = ?" },
    { "view", "SELECT v FROM shown WHERE k = ?" },
    { "procedure", "CALL look_up(?)" },
};

static const char GRANTS[] =
    "GRANT SELECT (k, v) ON " LOOKUP_TABLE " TO " MEMBER ";"
    "CREATE VIEW shown AS SELECT * FROM " LOOKUP_TABLE "; GRANT SELECT ON shown TO " MEMBER ";"
    "CREATE PROCEDURE look_up(k INTEGER) BEGIN SELECT v FROM " LOOKUP_TABLE " WHERE k = :k; END;"
    "GRANT EXECUTE ON look_up TO " MEMBER;

static char identity_path[PATH_MAX];
static size_t way_to_open;

static ss_status open_way(const char *url, struct caller **caller, struct ss_error *error)
{
    return caller_open_as(url, way_to_open == BY_ROLE ? NULL : identity_path, ways[way_to_open].sql, caller,
                          error);
}

static ss_status enrol_member(const char *url, struct ss_error *error)
{
    struct user_info member = { .name = MEMBER, .role = ROLE_MEMBER, .kind = CREDENTIAL_KEY };
    struct client *owner = NULL;
    bool is_new = false;

    if (identity_public_key(identity_path, member.public_key, &is_new, error) ||
        client_open(url, &(struct client_options){ 0 }, &owner, error))
        return error->status;

    ss_status status = client_add_user(owner, &member, NULL, false);
    if (status)
        *error = *client_error(owner);
    client_close(owner);
    return status;
}

static ss_status set_up(struct station *station, const char *folder, struct load *loads[WAYS],
                        struct ss_error *error)
{
    char path[PATH_MAX];
    struct caller *owner = NULL;

    if (!format_path(path, "%s/granted.db", folder) || !format_path(identity_path, "%s/member.pem", folder))
        return disk_fail(error, "make a database in", folder);

    const char *url = station->urls[0].text;
    bool failed =
        station_start(station, &(struct station_plan){ .path = path, .urls = { STATION_SHM } }, error) ||
        enrol_member(url, error) || caller_open_sqlshield(url, &owner, error) ||
        owner->load(owner, ROWS, error) || owner->run(owner, GRANTS, error);
    if (owner)
        owner->close(owner);
    for (way_to_open = 0; way_to_open < WAYS && !failed; way_to_open++)
        failed = load_create(open_way, url, 1, ROWS, &loads[way_to_open], error);
    return failed ? error->status : SS_OK;
}

static ss_status run_round(const struct server_plan *plan, struct load *loads[WAYS], unsigned round,
                           struct server_standing standings[WAYS], struct ss_error *error)
{
    struct tally sums[WAYS] = { 0 };

    step_begin("grants: round %u of %u", round + 1, plan->repeats);
    for (unsigned turn = 0; turn < (plan->quick ? 1 : TURNS_A_ROUND) * WAYS; turn++) {
        size_t way = (turn + turn / WAYS) % WAYS;
        struct tally tally;

        if (load_run(loads[way], 0.025, &tally, error))
            return error->status;
        sums[way].requests += tally.requests;
        sums[way].seconds += tally.seconds;
    }
    for (size_t way = 0; way < WAYS; way++)
        standing_add(&standings[way], round, sums[way]);
    return SS_OK;
}

static void report_ways(struct report *report, const struct server_plan *plan,
                        const struct server_standing standings[WAYS])
{
    static const struct table_column columns[] = {
        ENGINE_COLUMN,
        { .title = "a second", .key = "per_second" },
        { .title = "lowest", .key = "lowest_per_second" },
        { .title = "highest", .key = "highest_per_second" },
        { .title = "/ owner", .key = "rate_to_owner", .decimals = 2, .has_bar = true },
        { 0 },
    };
    double ratios[WAYS];

    for (size_t way = 0; way < WAYS; way++) {
        struct record *run = report_run(report, ways[way].name);
        struct spread rates = standing_record(run, &standings[way], plan->repeats);

        ratios[way] = median_ratio(standings[way].per_second, standings[BY_ROLE].per_second, plan->repeats);
        record_number(run, "rate_to_owner", ratios[way], 4);
        figure_add_bar(&report->figure, "selects", "", ways[way].name, rates);
    }
    report_say(report, "\nOne client, over shared memory\n");
    report_table(report, columns);

    struct record *target = record_append(&report->lists, "targets");
    record_text(target, "target", "selects by a grant on columns, times the owner's rate");
    record_number(target, "limit", TARGET_RATIO, 2);
    record_number(target, "figure", ratios[BY_GRANT], 4);
    record_truth(target, "met", ratios[BY_GRANT] >= TARGET_RATIO, !plan->quick);
    if (!plan->quick)
        report_say(report, "\nTarget: a grant on columns keeps %.2f of the owner's rate. It is %s: %.3f\n",
                   TARGET_RATIO, ratios[BY_GRANT] >= TARGET_RATIO ? "met" : "MISSED", ratios[BY_GRANT]);
}

ss_status grants_suite_run(const struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error)
{
    struct server_standing standings[WAYS] = { 0 };
    struct load *loads[WAYS] = { 0 };
    struct station station = { 0 };
    struct scratch scratch;

    if (scratch_enter(&scratch, folder, error))
        return error->status;
    figure_describe(&report->figure, "", "Selects a second", "grants: a member beside an owner");
    report_heading(report, "every answer is checked");
    steps_expect(plan->repeats);

    bool failed = set_up(&station, scratch.path, loads, error);
    for (unsigned round = 0; round < plan->repeats && !failed; round++)
        failed = run_round(plan, loads, round, standings, error);
    progress_clear();
    for (size_t way = 0; way < WAYS; way++)
        load_destroy(loads[way]);
    station_stop(&station);
    if (!failed)
        report_ways(report, plan, standings);
    return failed ? error->status : SS_OK;
}
