#include "bench/memory/report.h"

#include <inttypes.h>

static const struct table_column columns[] = {
    ENGINE_COLUMN,
    SECONDS_COLUMNS,
    FAULTS_COLUMN,
    RATIO_COLUMN,
    { .title = "/ floor", .key = "ratio_to_floor", .decimals = 2 },
    { 0 },
};

/* The floor is that of a mode that both caches and encrypts. */
static bool has_floor(const struct measurement *result, unsigned id)
{
    return result->floor_seconds > 0 && engine_mode(id) && engine_mode(id)->caches &&
           engine_mode(id)->encrypts;
}

void memory_report_facts(struct report *report, const struct plan *plan)
{
    if (plan->suite->transports)
        record_text(&report->facts, "transport", plan->transport);
    report_heading(report, plan_has_server(plan) ? "each row is checked against what was loaded"
                                                 : "every answer is checked against native's");
    if (plan_has_server(plan))
        report_say(report, "Each engine serves a file over %s. ", plan->transport);
    report_say(report, "The default mode is %s.\n", vme_default_mode->name);
}

static void add_tests(struct record *run, const struct breakdown *breakdown, unsigned id, unsigned rounds)
{
    for (const struct numbered_test *test = breakdown->tests; test < breakdown->tests + breakdown->count;
         test++) {
        struct record *entry = record_append(run, "tests");

        record_count(entry, "test", test->number);
        record_text(entry, "name", test->name);
        record_timing(entry, spread_of(test->seconds[id], rounds), numbered_test_ratio(test, id, rounds));
    }
}

static void add_run(struct report *report, const struct plan *plan, const struct measurement *result,
                    unsigned id)
{
    const struct timing *timing = &result->engines[id];
    struct record *run = report_run(report, engine_name(id));

    record_count(run, "size", result->size);
    record_count(run, "database_bytes", result->database_bytes);
    record_count(run, "warm_bytes", result->warm_size);
    record_timing(run, timing->seconds, timing->to_native);
    record_faults(run, result->faults[id], plan->repeats);
    if (has_floor(result, id)) {
        record_number(run, "floor_seconds", result->floor_seconds, 6);
        record_number(run, "ratio_to_floor", timing->to_floor, 4);
    }
    add_tests(run, &result->breakdown, id, plan->repeats);
}

static void print_breakdown(struct report *report, const struct plan *plan, const struct breakdown *breakdown)
{
    struct table_column by_engine[ENGINE_COUNT + 3] = { { .title = "test", .key = "test" } };
    struct record rows = { .kind = RECORD_LIST };

    for (unsigned id = 0; id < ENGINE_COUNT; id++)
        by_engine[1 + id] =
            (struct table_column){ .title = engine_name(id), .key = engine_name(id), .decimals = id ? 2 : 3 };
    by_engine[1 + ENGINE_COUNT] = (struct table_column){ .title = "", .key = "name" };
    for (const struct numbered_test *test = breakdown->tests; test < breakdown->tests + breakdown->count;
         test++) {
        struct record *row = record_object(&rows, NULL);

        record_count(row, "test", test->number);
        record_text(row, "name", test->name);
        record_number(row, engine_name(ENGINE_NATIVE),
                      spread_of(test->seconds[ENGINE_NATIVE], plan->repeats).median, 3);
        for (unsigned id = ENGINE_VANILLA; id < ENGINE_COUNT; id++)
            if (plan->engines[id])
                record_number(row, engine_name(id), numbered_test_ratio(test, id, plan->repeats), 2);
    }
    report_say(report, "\nNative's seconds, and the others' time / native, from whole milliseconds\n");
    write_record_table(rows.first, by_engine);
    record_clear(&rows);
}

static void draw_scans(struct figure *figure, const struct plan *plan, const struct measurement *result)
{
    double rows = (double)(micro_row_count(result->size) * plan->suite->full_scans);

    figure_describe(figure, "Data, MiB", "Rows scanned a second",
                    "micro: selects of a random row, %s%s; warm store %s",
                    plan_has_server(plan) ? "over " : "in memory",
                    plan_has_server(plan) ? plan->transport : "", format_size(result->warm_size).text);
    for (unsigned id = 0; id < ENGINE_COUNT; id++)
        if (plan->engines[id])
            figure_add_point(figure, engine_name(id), (double)result->database_bytes / MIB,
                             rate_of(rows, result->engines[id].seconds));
}

static void draw_tests(struct figure *figure, const struct plan *plan, const struct measurement *result)
{
    figure_describe(figure, "Test, in the order of running", "Seconds (log scale)",
                    "speedtest1 --size %" PRIu64 ": %s of data, warm store %s", result->size,
                    format_size(result->database_bytes).text, format_size(result->warm_size).text);
    figure->log_y = true;
    for (size_t i = 0; i < result->breakdown.count; i++) {
        const struct numbered_test *test = &result->breakdown.tests[i];
        char number[16];

        snprintf(number, sizeof number, "%u", test->number);
        for (unsigned id = 0; id < ENGINE_COUNT; id++)
            if (plan->engines[id])
                figure_add_bar(figure, engine_name(id), number, NULL,
                               spread_of(test->seconds[id], plan->repeats));
    }
}

void memory_report_case(struct report *report, const struct plan *plan, const struct measurement *result)
{
    for (unsigned id = 0; id < ENGINE_COUNT; id++)
        if (plan->engines[id])
            add_run(report, plan, result, id);
    report_say(
        report, "\n%s of data, %.1f times the warm store of %s\n", format_size(result->database_bytes).text,
        (double)result->database_bytes / (double)result->warm_size, format_size(result->warm_size).text);
    report_table(report, columns);
    if (result->floor_seconds > 0)
        report_say(report,
                   "  floor   %.3f seconds: native, plus bare AES-GCM for the pages that do not fit\n",
                   result->floor_seconds);
    if (plan->shows_breakdown && report->request.format == REPORT_TABLE)
        print_breakdown(report, plan, &result->breakdown);
    if (plan->suite->full_scans)
        draw_scans(&report->figure, plan, result);
    else if (result->size == plan_largest_size(plan))
        draw_tests(&report->figure, plan, result);
}
