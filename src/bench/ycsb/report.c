/* report.c (untrusted): the ycsb suite's runs, tables and figure. */
#include <string.h>

#include "bench/ycsb/outcome.h"

#define MICROSECONDS_COLUMN(heading, name, places)                                                           \
    {                                                                                                        \
        .title = (heading), .key = (name), .decimals = (places), .scale = 1e6                                \
    }

static const struct table_column rate_columns[] = {
    { .title = "", .key = "transport" },
    ENGINE_COLUMN,
    { .title = "a second", .key = "per_second", .has_bar = true },
    MICROSECONDS_COLUMN("p50 us", "p50_seconds", 0),
    MICROSECONDS_COLUMN("p95 us", "p95_seconds", 0),
    MICROSECONDS_COLUMN("p99 us", "p99_seconds", 0),
    { .title = "/ Redis", .key = "rate_to_redis", .decimals = 2 },
    { 0 },
};

static const struct table_column cost_columns[] = {
    { .title = "", .key = "transport" },
    ENGINE_COLUMN,
    { .title = "value", .key = "value_bytes", .is_size = true },
    MICROSECONDS_COLUMN("enclave us", "enclave_seconds_each", 2),
    { .title = "server us", .key = "server_seconds_each", .decimals = 2, .scale = 1e6, .has_bar = true },
    { 0 },
};

/* The figure shows the one part that runs, or else workload C. */
static enum ycsb_part drawn_part(const struct ycsb_plan *plan)
{
    const bool *first = memchr(plan->parts, true, sizeof plan->parts);

    return plan->parts[YCSB_C] ? YCSB_C : (enum ycsb_part)(first - plan->parts);
}

static void describe_figure(struct figure *figure, const struct ycsb_plan *plan)
{
    enum ycsb_part part = drawn_part(plan);

    if (part == YCSB_MEMORY)
        figure_describe(figure, NULL, "MiB", "ycsb: trusted memory for %u keys", plan->memory_keys);
    else if (part == YCSB_COST)
        figure_describe(figure, "Bytes in a value (log scale)", "Microseconds in the enclave",
                        "ycsb: what a get costs");
    else
        figure_describe(figure, "Bytes in a value (log scale)", "Operations a second",
                        "ycsb: workload %s (%u%% reads), %u clients", ycsb_part_names[part],
                        ycsb_read_percents[part], plan->clients);
    figure->log_x = part != YCSB_MEMORY;
}

void ycsb_report_facts(struct report *report, const struct ycsb_plan *plan,
                       const struct ycsb_outcome *outcome)
{
    record_count(&report->facts, "clients", plan->clients);
    record_text(&report->facts, "distribution", "uniform");
    record_text(&report->facts, "sql_synchronous", "NORMAL");
    record_text(&report->facts, "redis", plan->has_redis ? outcome->redis_version : NULL);
    describe_figure(&report->figure, plan);
    report_heading(report, "every value that is read is checked");
    report_say(report,
               "Clients: %u, each with one request at a time. Keys: %u, chosen uniformly.\n"
               "sql: a table in a file, whose commits do not wait for the disk. Redis %s.\n",
               plan->clients, plan->keys, plan->has_redis ? outcome->redis_version : "is absent");
}

static void add_cost(struct record *run, const struct ycsb_plan *plan, const struct heat *heat)
{
    record_number(run, "enclave_seconds_each", spread_of(heat->in_enclave, plan->repeats).median, 9);
    record_number(run, "server_seconds_each", spread_of(heat->in_server, plan->repeats).median, 9);
}

static void add_rate(struct record *run, const struct ycsb_plan *plan, const struct ycsb_outcome *outcome,
                     const struct heat *heat)
{
    struct spread rates = spread_of(heat->per_second, plan->repeats);

    record_number(run, "per_second", rates.median, 1);
    record_number(run, "lowest_per_second", rates.fastest, 1);
    record_number(run, "highest_per_second", rates.slowest, 1);
    for (size_t i = 0; i < PERCENTILES; i++)
        record_number(run, percentile_keys[i], spread_of(heat->latencies[i], plan->repeats).median, 7);
    if (plan->has_redis)
        record_number(run, "rate_to_redis", ycsb_rate_to_redis(plan, outcome, heat), 4);
}

static void draw(struct figure *figure, const struct ycsb_plan *plan, const struct heat *heat)
{
    struct spread cost = spread_of(heat->in_enclave, plan->repeats);
    char series[FIGURE_NAME_BYTES];

    snprintf(series, sizeof series, "%s, %s", ycsb_engine_names[heat->engine], heat->transport);
    if (!heat->metered && heat->workload == drawn_part(plan))
        figure_add_point(figure, series, heat->size, spread_of(heat->per_second, plan->repeats));
    else if (drawn_part(plan) == YCSB_COST && heat->workload == YCSB_C)
        figure_add_point(figure, series, heat->size,
                         (struct spread){ cost.median * 1e6, cost.fastest * 1e6, cost.slowest * 1e6 });
}

void ycsb_report_heats(struct report *report, const struct ycsb_plan *plan,
                       const struct ycsb_outcome *outcome, const struct heat *first, const struct heat *end)
{
    for (const struct heat *heat = first; heat < end; heat++) {
        struct record *run = report_run(report, ycsb_engine_names[heat->engine]);

        record_text(run, "part", heat->metered ? "cost" : "rate");
        record_text(run, "workload", ycsb_part_names[heat->workload]);
        record_text(run, "transport", heat->transport);
        record_count(run, "keys", plan->keys);
        record_count(run, "value_bytes", heat->size);
        record_number(run, "seconds", heat->seconds, 6);
        record_count(run, "reads", heat->reads);
        record_count(run, "updates", heat->updates);
        if (heat->metered)
            add_cost(run, plan, heat);
        else
            add_rate(run, plan, outcome, heat);
        draw(&report->figure, plan, heat);
        if (heat + 1 < end && heat[1].workload == heat->workload)
            continue;
        report_say(report, "\nWorkload %s (%u%% reads): %s%s\n", ycsb_part_names[heat->workload],
                   ycsb_read_percents[heat->workload],
                   heat->metered ? "processor time for an operation, with --ecall" : "values of ",
                   heat->metered ? "" : format_size(heat->size).text);
        report_table(report, heat->metered ? cost_columns : rate_columns);
    }
}

void ycsb_report_memory(struct report *report, const struct ycsb_outcome *outcome)
{
    static const struct table_column columns[] = {
        ENGINE_COLUMN,
        { .title = "keys", .key = "keys" },
        { .title = "value", .key = "value_bytes", .is_size = true },
        { .title = "trusted", .key = "trusted_bytes", .is_size = true },
        { .title = "untrusted", .key = "pool_bytes", .is_size = true },
        { 0 },
    };
    const char *engine = ycsb_engine_names[YCSB_CLIENT_ENCRYPTS];
    struct record *run = report_run(report, engine);
    double mib = (double)outcome->memory.trusted_bytes / MIB;

    record_text(run, "part", "memory");
    record_count(run, "keys", outcome->memory.keys);
    record_count(run, "value_bytes", YCSB_SMALL_BYTES);
    record_number(run, "seconds", outcome->memory.seconds, 6);
    record_count(run, "trusted_bytes", outcome->memory.trusted_bytes);
    record_count(run, "pool_bytes", outcome->memory.pool_bytes);
    if (!report->figure.mark_count)
        figure_add_bar(&report->figure, engine, "", engine, (struct spread){ mib, mib, mib });
    report_say(report, "\nMemory\n");
    report_table(report, columns);
}
