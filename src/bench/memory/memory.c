#include "bench/memory/memory.h"

#include "bench/memory/report.h"
#include "bench/scratch.h"
#include "bench/steps.h"

_Static_assert(CASES_MAX *ENGINE_COUNT <= FIGURE_MARKS_MAX &&
                   SPEEDTEST1_LINES_MAX * ENGINE_COUNT <= FIGURE_MARKS_MAX,
               "every run and every test fits the figure");

ss_status memory_suite_run(struct plan *plan, struct report *report, struct ss_error *error)
{
    static struct measurement result;
    static struct scratch scratch;
    bool is_epc = plan->suite->kind == SUITE_EPC;

    if (plan_has_server(plan) && scratch_enter(&scratch, plan->folder, error))
        return error->status;
    plan->folder = scratch.path;
    for (const struct bench_case *each = plan->cases; each->size; each++)
        for (size_t id = 0; id < ENGINE_COUNT; id++)
            steps_expect(plan->engines[id] ? plan->repeats : 0);
    (is_epc ? epc_report_facts : memory_report_facts)(report, plan);
    for (const struct bench_case *each = plan->cases; each->size; each++) {
        if (measure(plan, each, &result, error))
            return error->status;
        (is_epc ? epc_report_case : memory_report_case)(report, plan, &result);
    }
    return SS_OK;
}
