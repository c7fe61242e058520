#include "bench/tpch/tpch.h"

#include <math.h>
#include <stdlib.h>

#include "bench/oltp/ports.h"
#include "bench/scratch.h"
#include "bench/steps.h"
#include "console/progress.h"

#define WARM_BYTES_A_UNIT (256 * MIB)
#define DISK_BYTES_A_UNIT (1400 * MIB) /* for the generated files, and for each database */

const char *tpch_engine_name(unsigned engine)
{
    return engine == TPCH_POSTGRES    ? "postgresql"
           : engine == TPCH_SQLCIPHER ? "sqlcipher"
                                      : engine_name(engine);
}

/* Native goes first, and its answers are what the others are held to. */
static ss_status run_round(const struct tpch_plan *plan, unsigned round, struct tpch_outcome *outcome,
                           struct ss_error *error)
{
    struct tpch_pass expected;

    for (unsigned engine = 0; engine < TPCH_ENGINES; engine++) {
        struct tpch_turn turn = {
            .plan = plan, .engine = engine, .is_first = round == 0, .outcome = outcome
        };
        struct ss_error cause;

        if (!plan->engines[engine])
            continue;
        step_begin("tpch: round %u of %u, %s", round + 1, plan->repeats, tpch_engine_name(engine));
        if ((plan->is_on_disk ? tpch_turn_on_disk : tpch_turn_in_memory)(&turn, &cause))
            return ss_fail(error, cause.status, "%s: %s", tpch_engine_name(engine), cause.message);
        if (engine == ENGINE_NATIVE)
            expected = turn.pass;
        outcome->faults[engine][round] = (double)turn.faults;
        for (unsigned query = 0; query < TPCH_QUERIES; query++) {
            if (!tpch_answers_agree(expected.answers[query], turn.pass.answers[query]))
                return ss_fail(error, SS_SQL, "%s did not give native's answer to query %u",
                               tpch_engine_name(engine), query + 1);
            outcome->rows[query] = strtoull(expected.answers[query], NULL, 10);
            outcome->seconds[engine][query][round] = turn.pass.seconds[query];
        }
    }
    return SS_OK;
}

static ss_status check_room(const struct tpch_plan *plan, const struct scratch *scratch, unsigned copies,
                            struct ss_error *error)
{
    return scratch_check_room(scratch, (uint64_t)(plan->scale * copies * DISK_BYTES_A_UNIT), error);
}

static ss_status prepare(struct tpch_plan *plan, struct ss_error *error)
{
    static struct scratch scratch;
    unsigned files = 0;

    if (plan->engines[TPCH_SQLCIPHER] && sqlcipher_probe(&plan->sqlcipher, error))
        return error->status;
    if ((plan->is_on_disk || !plan->data) && scratch_enter(&scratch, plan->folder, error))
        return error->status;
    plan->folder = scratch.path;
    steps_expect(!plan->data);
    for (unsigned engine = 0; engine < TPCH_ENGINES; engine++) {
        steps_expect(plan->engines[engine] ? plan->repeats : 0);
        files += plan->is_on_disk && plan->engines[engine] && engine != TPCH_POSTGRES;
    }
    if ((!plan->data && check_room(plan, &scratch, files + 1, error)) || tpch_find_data(plan, error) ||
        (files && check_room(plan, &scratch, files, error)))
        return error->status;
    if (!plan->warm_size)
        plan->warm_size = (uint64_t)fmax(plan->scale * WARM_BYTES_A_UNIT, WARM_SIZE_MIN);
    return plan->engines[TPCH_POSTGRES] ? postgres_create_schema(error) : SS_OK;
}

ss_status tpch_suite_run(struct tpch_plan *plan, struct report *report, struct ss_error *error)
{
    static struct tpch_outcome outcome;
    ss_status status = prepare(plan, error);
    bool has_schema = !status && plan->engines[TPCH_POSTGRES];

    for (unsigned round = 0; round < plan->repeats && !status; round++)
        status = run_round(plan, round, &outcome, error);
    progress_clear();
    if (has_schema)
        postgres_drop_schema();
    if (!status)
        tpch_report(report, plan, &outcome);
    return status;
}
