/* epc_report.c (untrusted): the epc suite's runs, as rates. */
#include "bench/memory/report.h"
#include "host/about.h"
#include "host/processor.h"

static const struct table_column columns[] = {
    { .title = "buffer", .key = "size", .is_size = true },
    ENGINE_COLUMN,
    { .title = "GiB/s", .key = "bytes_per_second", .decimals = 2, .scale = 1.0 / GIB, .has_bar = true },
    { .title = "lowest", .key = "lowest_bytes_per_second", .decimals = 2, .scale = 1.0 / GIB },
    { .title = "highest", .key = "highest_bytes_per_second", .decimals = 2, .scale = 1.0 / GIB },
    FAULTS_COLUMN,
    { .title = "time / native", .key = "ratio_to_native", .decimals = 2 },
    { 0 },
};

/* A caveat that is there already says what the times are. */
void epc_report_facts(struct report *report, const struct plan *plan)
{
    (void)plan;
    if (backend_needs_sgx())
        record_count(&report->facts, "epc_bytes", processor_probe().epc_bytes);
    else if (!report->caveat[0])
        report_caveat(report, "This back end has no EPC, so nothing pages: the curves are flat once the "
                              "buffer outgrows the processor's caches. --epc-model models one.");
    figure_describe(&report->figure, "Buffer, MiB", "GiB filled a second",
                    "epc: memset outside the enclave (native) and inside it (vanilla)");
    report_heading(report, "the buffer's ends are checked against native's");
    if (backend_needs_sgx())
        report_say(report, "EPC: %s.\n", format_size(processor_probe().epc_bytes).text);
    report_say(report, "\n");
}

/* One table for all sizes, so that its bars draw the curve. */
void epc_report_case(struct report *report, const struct plan *plan, const struct measurement *result)
{
    uint64_t filled = result->size * buffer_passes(result->size);

    for (unsigned id = ENGINE_NATIVE; id <= ENGINE_VANILLA; id++) {
        const struct timing *timing = &result->engines[id];
        struct spread rates = rate_of((double)filled, timing->seconds);
        struct record *run = report_run(report, engine_name(id));

        record_count(run, "size", result->size);
        record_count(run, "filled_bytes", filled);
        record_timing(run, timing->seconds, timing->to_native);
        record_faults(run, result->faults[id], plan->repeats);
        record_number(run, "bytes_per_second", rates.median, 0);
        record_number(run, "lowest_bytes_per_second", rates.slowest, 0);
        record_number(run, "highest_bytes_per_second", rates.fastest, 0);
        figure_add_point(&report->figure, engine_name(id), (double)result->size / MIB,
                         rate_of((double)filled / GIB, timing->seconds));
    }
    if (result->size == plan_largest_size(plan))
        report_table(report, columns);
}
