#include "bench/store/contest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "bench/steps.h"
#include "console/progress.h"
#include "host/disk.h"

const char *contender_name(const struct contender *contender)
{
    if (contender->kind == CONTENDER_SQLSHIELD)
        return vme_default_mode->name;
    return contender->kind == CONTENDER_NATIVE ? engine_name(ENGINE_NATIVE) : "sqlcipher";
}

uint64_t amount_for(const struct store_plan *plan, struct amount amount)
{
    return plan->quick ? amount.quick : amount.full;
}

static ss_status plan_trial(const struct store_plan *plan, const struct outcome *outcome, size_t index,
                            struct trial *trial, struct ss_error *error)
{
    const struct contender *contender = &outcome->contest->contenders[index];

    *trial = (struct trial){ .contender = contender,
                             .sqlcipher = &plan->sqlcipher,
                             .work = outcome->work,
                             .warm_size = outcome->warm_size,
                             .data_bytes = amount_for(plan, contender->data_bytes) };
    return format_path(trial->path, "%s/%s-%zu.db", plan->scratch.path, outcome->contest->part, index)
               ? SS_OK
               : disk_fail(error, "name a file in", plan->scratch.path);
}

/* The sync keeps the cost of the removal out of the next contender's time. */
static ss_status remove_file(const struct trial *trial, struct ss_error *error)
{
    return (remove(trial->path) == 0 || errno == ENOENT) && sync_folder_of(trial->path)
               ? SS_OK
               : disk_fail(error, "remove", trial->path);
}

static ss_status take_turn(struct outcome *outcome, size_t index, unsigned round, struct trial *trial,
                           struct ss_error *error)
{
    struct standing *standing = &outcome->standings[index];
    const char *expected = outcome->standings[0].answer;
    struct stat file;

    step_begin("%s: round %u of %u, %s", outcome->contest->part, round + 1, outcome->rounds,
               contender_name(trial->contender));
    if (outcome->contest->run(trial, error))
        return error->status;
    memcpy(standing->answer, trial->answer, ANSWER_MAX);
    if (strcmp(trial->answer, expected) != 0)
        return ss_fail(error, SS_SQL, "%s: %s answered '%s' where native answered '%s'",
                       outcome->contest->part, contender_name(trial->contender), trial->answer, expected);
    if (stat(trial->path, &file) != 0)
        return disk_fail(error, "find the size of", trial->path);
    standing->seconds[round] = trial->seconds;
    standing->trusted_bytes = trial->trusted_bytes;
    standing->file_bytes = (uint64_t)file.st_size;
    return outcome->contest->load && round + 1 < outcome->rounds ? SS_OK : remove_file(trial, error);
}

static bool takes_part(const struct store_plan *plan, const struct contender *contender)
{
    return contender->kind != CONTENDER_NONE &&
           (contender->kind != CONTENDER_SQLCIPHER || plan->sqlcipher.program);
}

static unsigned rounds_of(const struct store_plan *plan, const struct contest *contest)
{
    return contest->compares_sizes ? 1 : plan->repeats;
}

unsigned contest_turns(const struct store_plan *plan, const struct contest *contest)
{
    unsigned turns = 0;

    for (size_t i = 0; i < CONTENDERS_MAX; i++)
        turns += takes_part(plan, &contest->contenders[i]) ? rounds_of(plan, contest) : 0;
    return turns;
}

static ss_status enter(const struct store_plan *plan, struct outcome *outcome, size_t index,
                       struct trial *trial, struct ss_error *error)
{
    const struct contest *contest = outcome->contest;

    if (!takes_part(plan, &contest->contenders[index]))
        return SS_OK;
    outcome->standings[index].ran = true;
    if (plan_trial(plan, outcome, index, trial, error))
        return error->status;
    return contest->load ? contest->load(trial, error) : SS_OK;
}

/* Contenders take turns within each round, so that a change in the disk's load falls on all alike. */
ss_status contest_hold(const struct store_plan *plan, const struct contest *contest, struct outcome *outcome,
                       struct ss_error *error)
{
    struct trial trials[CONTENDERS_MAX] = { 0 };
    ss_status status = SS_OK;

    *outcome = (struct outcome){ .contest = contest,
                                 .work = amount_for(plan, contest->work),
                                 .warm_size = amount_for(plan, contest->warm_size),
                                 .rounds = rounds_of(plan, contest) };
    for (size_t i = 0; i < CONTENDERS_MAX && !status; i++)
        status = enter(plan, outcome, i, &trials[i], error);
    for (unsigned round = 0; round < outcome->rounds; round++)
        for (size_t i = 0; i < CONTENDERS_MAX && !status; i++)
            if (outcome->standings[i].ran)
                status = take_turn(outcome, i, round, &trials[i], error);
    progress_clear();
    return status;
}
