#include "bench/memory/report.h"

static const struct table_column columns[] = { ENGINE_COLUMN,
                                               SECONDS_COLUMNS,
                                               RATIO_COLUMN,
                                               { .title = "/ floor", .key = "ratio_to_floor", .decimals = 2 },
                                               { 0 } };

/* The floor is that of a mode that both caches and encrypts. */
static bool has_floor(const struct measurement *result, unsigned id)
{
    return result->floor_seconds > 0 && engine_mode(id) && engine_mode(id)->caches &&
           engine_mode(id)->encrypts;
}

static void add_run(struct report *report, const struct measurement *result, unsigned id)
{
    const struct timing *timing = &result->engines[id];
    struct record *run = report_run(report, engine_name(id));

    record_count(run, "size", result->size);
    record_count(run, "database_bytes", result->database_bytes);
    record_count(run, "warm_bytes", result->warm_size);
    record_timing(run, timing->seconds, timing->to_native);
    if (has_floor(result, id)) {
        record_number(run, "floor_seconds", result->floor_seconds, 6);
        record_number(run, "ratio_to_floor", timing->to_floor, 4);
    }
    figure_add_point(&report->figure, engine_name(id), (double)result->database_bytes / MIB, timing->seconds);
}

void memory_report_case(struct report *report, const struct plan *plan, const struct measurement *result)
{
    figure_describe(&report->figure, "Data, MiB", "Seconds", "%s", plan->suite->name);
    for (unsigned id = 0; id < ENGINE_COUNT; id++)
        if (plan->engines[id])
            add_run(report, result, id);
    report_say(
        report, "\n%s of data, %.1f times the warm store of %s\n", format_size(result->database_bytes).text,
        (double)result->database_bytes / (double)result->warm_size, format_size(result->warm_size).text);
    report_table(report, columns);
    if (result->floor_seconds > 0)
        report_say(report, "  %-7s %8.3f  (native, plus bare AES-GCM for the pages that do not fit)\n",
                   "floor", result->floor_seconds);
}
