#include "bench/oltp/oltp.h"

#include <stdlib.h>
#include <string.h>

#include "bench/oltp/report.h"
#include "bench/oltp/venue.h"
#include "bench/scratch.h"
#include "bench/steps.h"
#include "console/progress.h"

enum {
    DATA_TO_WARM = 8
};

const char *const oltp_transports[] = { "local", "tcp", "shm", "rdma", NULL };

/* For a full run and a quick one. */
static const struct {
    unsigned units[2], transactions[2];
} defaults[OLTP_COUNT] = {
    [OLTP_TPCC] = { { 1, 1 }, { 10000, 400 } },
    [OLTP_TATP] = { { 100000, 3000 }, { 100000, 3000 } },
};

bool oltp_is_local(const struct oltp_plan *plan)
{
    return plan->transport == oltp_transports[0];
}

bool oltp_is_in_memory(const struct oltp_plan *plan)
{
    return oltp_is_local(plan) && !plan->is_durable;
}

struct scale oltp_scale(const struct oltp_plan *plan)
{
    return (struct scale){ (int)plan->units, plan->quick };
}

const char *oltp_engine_name(unsigned engine)
{
    return engine == OLTP_POSTGRES ? "postgresql" : engine_name(engine);
}

unsigned oltp_warm_up(unsigned transactions)
{
    return transactions / 10;
}

ss_status oltp_complete_plan(struct oltp_plan *plan, bool engines_were_chosen, struct ss_error *error)
{
    plan->transport = plan->transport ? plan->transport
                                      : oltp_transports[plan->clients > 1 || plan->engines[OLTP_POSTGRES]];
    plan->clients += !plan->clients;
    plan->units = plan->units ? plan->units : defaults[plan->suite->oltp].units[plan->quick];
    plan->transactions =
        plan->transactions ? plan->transactions : defaults[plan->suite->oltp].transactions[plan->quick];
    if (oltp_is_in_memory(plan) && !engines_were_chosen)
        memset(plan->engines, true, ENGINE_COUNT);
    plan->engines[ENGINE_VANILLA] &= oltp_is_in_memory(plan);
    if (oltp_is_local(plan) && plan->clients > 1)
        return ss_fail(error, SS_INVALID,
                       "several clients need a server: choose --transport tcp, shm or rdma");
    if (plan->engines[OLTP_POSTGRES] && strcmp(plan->transport, "tcp") != 0)
        return ss_fail(error, SS_INVALID, "--postgres goes with --transport tcp");
    return venue_check_address(plan->transport, plan->rdma_address, error);
}

static void record(struct oltp_standing *standing, unsigned round, struct oltp_trial *trial)
{
    standing->seconds[round] = trial->seconds;
    standing->faults[round] = (double)trial->faults;
    standing->new_orders_a_minute[round] = 60.0 * trial->new_orders / trial->seconds;
    take_percentiles(trial->latencies, trial->plan->transactions, standing->latencies, round);
}

static ss_status run_trial(struct oltp_trial *trial, struct ss_error *error)
{
    if (oltp_is_in_memory(trial->plan))
        return trial_beside(trial, error);
    if (!trial_through_ports(trial, error))
        return SS_OK;

    struct ss_error cause = *error;

    return ss_fail(error, cause.status, "%s: %s", oltp_engine_name(trial->engine), cause.message);
}

/* Native goes first, and its answers and its data's size are what the others are held to. */
static ss_status run_round(const struct oltp_plan *plan, unsigned round, double *latencies,
                           struct oltp_outcome *outcome, struct ss_error *error)
{
    uint64_t expected = 0;

    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++) {
        struct oltp_trial trial = { .plan = plan, .engine = engine, .warm_size = outcome->warm_size };

        if (!plan->engines[engine])
            continue;
        trial.latencies = latencies;
        step_begin("%s: round %u of %u, %s", plan->suite->name, round + 1, plan->repeats,
                   oltp_engine_name(engine));
        if (run_trial(&trial, error))
            return error->status;
        if (engine == ENGINE_NATIVE) {
            uint64_t share = trial.database_bytes / DATA_TO_WARM;

            expected = trial.digest;
            outcome->database_bytes = trial.database_bytes;
            outcome->warm_size = plan->warm_size         ? plan->warm_size
                                 : share > WARM_SIZE_MIN ? share
                                                         : WARM_SIZE_MIN;
        }
        if (engine == OLTP_POSTGRES)
            memcpy(outcome->postgres_version, trial.postgres_version, sizeof trial.postgres_version);
        if (plan->clients == 1 && trial.digest != expected)
            return ss_fail(error, SS_SQL, "%s did not give native's answers", oltp_engine_name(engine));
        record(&outcome->standings[engine], round, &trial);
    }
    return SS_OK;
}

ss_status oltp_suite_run(struct oltp_plan *plan, struct report *report, struct ss_error *error)
{
    static struct oltp_outcome outcome;
    static struct scratch scratch;

    if (!oltp_is_in_memory(plan) && scratch_enter(&scratch, plan->folder, error))
        return error->status;
    plan->folder = scratch.path;

    double *latencies = calloc(plan->transactions, sizeof *latencies);
    ss_status status = latencies ? SS_OK : ss_fail(error, SS_NOMEM, "out of memory");

    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++)
        steps_expect(plan->engines[engine] ? plan->repeats : 0);
    for (unsigned round = 0; round < plan->repeats && latencies && !status; round++)
        status = run_round(plan, round, latencies, &outcome, error);
    progress_clear();
    free(latencies);
    if (!status)
        oltp_report(report, plan, &outcome);
    return status;
}
