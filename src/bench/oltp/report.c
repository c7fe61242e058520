#include "bench/oltp/report.h"

static bool is_tpcc(const struct oltp_plan *plan)
{
    return plan->suite->oltp == OLTP_TPCC;
}

static const char *storage_of(const struct oltp_plan *plan)
{
    return plan->is_durable ? "durable" : oltp_is_local(plan) ? "in memory" : "not durable";
}

static void add_facts(struct record *facts, const struct oltp_plan *plan, const struct oltp_outcome *outcome)
{
    record_count(facts, is_tpcc(plan) ? "warehouses" : "subscribers", plan->units);
    record_count(facts, "clients", plan->clients);
    record_text(facts, "transport", plan->transport);
    record_text(facts, "storage", storage_of(plan));
    record_count(facts, "transactions", plan->transactions);
    record_text(facts, "postgresql", plan->engines[OLTP_POSTGRES] ? outcome->postgres_version : NULL);
}

static void add_run(struct report *report, const struct oltp_plan *plan, const struct oltp_outcome *outcome,
                    unsigned engine)
{
    const struct oltp_standing *standing = &outcome->standings[engine];
    struct spread seconds = spread_of(standing->seconds, plan->repeats),
                  rates = rate_of(plan->transactions, seconds);
    struct spread orders = spread_of(standing->new_orders_a_minute, plan->repeats);
    double to_native =
        median_ratio(standing->seconds, outcome->standings[ENGINE_NATIVE].seconds, plan->repeats);
    struct record *run = report_run(report, oltp_engine_name(engine));

    record_count(run, "database_bytes", outcome->database_bytes);
    record_count(run, "warm_bytes", outcome->warm_size);
    record_timing(run, seconds, to_native);
    record_faults(run, standing->faults, plan->repeats);
    record_number(run, "rate_to_native", 1 / to_native, 4);
    record_number(run, "transactions_per_second", rates.median, 1);
    if (is_tpcc(plan)) {
        record_number(run, "tpmC", orders.median, 1);
        record_number(run, "lowest_tpmC", orders.fastest, 1);
        record_number(run, "highest_tpmC", orders.slowest, 1);
    } else {
        record_number(run, "lowest_per_second", rates.slowest, 1);
        record_number(run, "highest_per_second", rates.fastest, 1);
    }
    for (size_t i = 0; i < PERCENTILES; i++)
        record_number(run, percentile_keys[i], spread_of(standing->latencies[i], plan->repeats).median, 6);
    figure_add_bar(&report->figure, oltp_engine_name(engine), "", oltp_engine_name(engine), rates);
}

static void print_table(struct report *report, const struct oltp_plan *plan,
                        const struct oltp_outcome *outcome)
{
    bool orders = is_tpcc(plan);
    const struct table_column columns[] = {
        ENGINE_COLUMN,
        { .title = orders ? "tpmC" : "a second", .key = orders ? "tpmC" : "transactions_per_second" },
        { .title = "lowest", .key = orders ? "lowest_tpmC" : "lowest_per_second" },
        { .title = "highest", .key = orders ? "highest_tpmC" : "highest_per_second" },
        { .title = "p50 ms", .key = percentile_keys[0], .decimals = 3, .scale = 1000 },
        { .title = "p95 ms", .key = percentile_keys[1], .decimals = 3, .scale = 1000 },
        { .title = "p99 ms", .key = percentile_keys[2], .decimals = 3, .scale = 1000 },
        FAULTS_COLUMN,
        { .title = "/ native", .key = "rate_to_native", .decimals = 2, .has_bar = true },
        { 0 },
    };

    report_heading(report, plan->clients == 1
                               ? "each run's consistency is checked, and its answers against native's"
                               : "each run's consistency is checked");
    if (plan->engines[OLTP_POSTGRES])
        report_say(report, "PostgreSQL %s has its own cache.\n", outcome->postgres_version);
    report_say(report, "\n%s: %u%s, %s of data, warm store %s\n", orders ? "Warehouses" : "Subscribers",
               plan->units, orders && plan->quick ? " (a twentieth of the rows)" : "",
               format_size(outcome->database_bytes).text, format_size(outcome->warm_size).text);
    report_say(report, "Clients: %u, %s, %s; %u transactions\n", plan->clients, plan->transport,
               storage_of(plan), plan->transactions);
    report_table(report, columns);
}

void oltp_report(struct report *report, const struct oltp_plan *plan, const struct oltp_outcome *outcome)
{
    add_facts(&report->facts, plan, outcome);
    figure_describe(
        &report->figure, is_tpcc(plan) ? "Derived from TPC-C; not audited, nor comparable with it" : NULL,
        "Transactions a second", "%s: %s of data, warm store %s; %u %s, %s, %s", plan->suite->name,
        format_size(outcome->database_bytes).text, format_size(outcome->warm_size).text, plan->clients,
        plan->clients == 1 ? "client" : "clients", plan->transport, storage_of(plan));
    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++)
        if (plan->engines[engine])
            add_run(report, plan, outcome, engine);
    print_table(report, plan, outcome);
}
