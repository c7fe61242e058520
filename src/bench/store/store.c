#include "bench/store/store.h"

#include <string.h>

#include "bench/steps.h"
#include "bench/store/report.h"

ss_status store_choose_part(struct store_plan *plan, const char *part, struct ss_error *error)
{
    for (const struct contest *contest = contests; contest->part; contest++) {
        if (strcasecmp(part, contest->part) == 0) {
            plan->only = contest->part;
            return SS_OK;
        }
    }
    return ss_fail(error, SS_INVALID, "'%s' is not a part of the store suite", part);
}

static bool is_chosen(const struct store_plan *plan, const struct contest *contest)
{
    return !plan->only || strcmp(plan->only, contest->part) == 0;
}

/* Finds out now what would otherwise fail minutes later. Each contest removes its files. */
static ss_status check_needs(struct store_plan *plan, struct ss_error *error)
{
    uint64_t most = 0;

    for (const struct contest *contest = contests; contest->part; contest++)
        if (is_chosen(plan, contest) && amount_for(plan, contest->disk_bytes) > most)
            most = amount_for(plan, contest->disk_bytes);
    if (scratch_check_room(&plan->scratch, most, error))
        return error->status;
    return plan->sqlcipher.program ? sqlcipher_probe(&plan->sqlcipher, error) : SS_OK;
}

ss_status store_suite_run(struct store_plan *plan, const char *folder, struct report *report,
                          struct ss_error *error)
{
    struct outcome outcome;

    if (scratch_enter(&plan->scratch, folder, error) || check_needs(plan, error))
        return error->status;
    for (const struct contest *contest = contests; contest->part; contest++)
        steps_expect(is_chosen(plan, contest) ? contest_turns(plan, contest) : 0);
    store_report_facts(report, plan);
    for (const struct contest *contest = contests; contest->part; contest++) {
        if (!is_chosen(plan, contest))
            continue;
        if (contest_hold(plan, contest, &outcome, error))
            return error->status;
        store_report_contest(report, plan, &outcome);
    }
    return SS_OK;
}
