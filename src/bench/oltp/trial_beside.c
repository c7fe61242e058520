/* trial_beside.c (untrusted): a trial in memory. Each transaction is one call into the benchmark image. */
#include <stdlib.h>

#include "bench/epc_model.h"
#include "bench/oltp/oltp.h"

static ss_status run(struct oltp_trial *trial, struct engine *engine, struct ss_error *error)
{
    const struct oltp_plan *plan = trial->plan;

    if (engine_step(engine, STEP_OLTP_LOAD, oltp_step_size(plan->suite->oltp, oltp_scale(plan)), error) ||
        engine_step(engine, STEP_COUNT_BYTES, 0, error))
        return error->status;
    trial->database_bytes = strtoull(engine->answer, NULL, 10);
    for (unsigned i = 0; i < oltp_warm_up(plan->transactions); i++)
        if (engine_step(engine, STEP_OLTP_TRANSACT, 0, error))
            return error->status;

    uint64_t faults = epc_model_faults();
    double start = epc_model_seconds_now();

    for (unsigned i = 0; i < plan->transactions; i++) {
        if (engine_step(engine, STEP_OLTP_TRANSACT, 0, error))
            return error->status;
        trial->latencies[i] = epc_model_seconds_now() - start - trial->seconds;
        trial->seconds += trial->latencies[i];
        trial->new_orders += strtol(engine->answer, NULL, 10) == KIND_NEW_ORDER;
    }
    trial->faults = epc_model_faults() - faults;
    if (engine_step(engine, STEP_OLTP_CHECK, 0, error))
        return error->status;
    trial->digest = strtoull(engine->answer, NULL, 10);
    return SS_OK;
}

ss_status trial_beside(struct oltp_trial *trial, struct ss_error *error)
{
    struct engine engine;
    struct ss_error unreported;
    ss_status status = engine_open(&engine, trial->engine, trial->warm_size, error);

    if (!status) {
        status = run(trial, &engine, error);
        engine_step(&engine, STEP_OLTP_END, 0, &unreported);
    }
    engine_close(&engine);
    return status;
}
