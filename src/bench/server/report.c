#include "bench/server/report.h"

#include <math.h>

#include "bench/server/caller.h"
#include "bench/server/targets.h"

static const struct {
    const char *engine, *transport;
    enum server_contender native;
    bool has_enclave;
} labels[SERVER_CONTENDERS] = {
    [NATIVE_TCP] = { "native", "tcp", NATIVE_TCP, false },
    [SQLSHIELD_TCP] = { "sqlshield", "tcp", NATIVE_TCP, true },
    [ECALL_TCP] = { "sqlshield --ecall", "tcp", NATIVE_TCP, true },
    [POSTGRES_TCP] = { "postgresql", "tcp", NATIVE_TCP, false },
    [NATIVE_SHM] = { "native", "shm", NATIVE_SHM, false },
    [SQLSHIELD_SHM] = { "sqlshield", "shm", NATIVE_SHM, true },
};

static const struct table_column columns[] = {
    { .title = "", .key = "transport" },
    ENGINE_COLUMN,
    { .title = "selects/s", .key = "per_second" },
    { .title = "lowest", .key = "lowest_per_second" },
    { .title = "highest", .key = "highest_per_second" },
    { .title = "/ native", .key = "rate_to_native", .decimals = 2, .has_bar = true },
    { .title = "crossed", .key = "transitions_per_100", .decimals = 2 },
    { 0 },
};

void server_report_facts(struct report *report, const struct server_plan *plan,
                         const struct server_outcome *outcome)
{
    record_count(&report->facts, "rows", outcome->rows);
    record_text(&report->facts, "postgresql", plan->has_postgres ? outcome->postgres_version : NULL);
    figure_describe(&report->figure, "Clients (log scale)", "Selects a second",
                    "server: point selects from %u rows", outcome->rows);
    report->figure.log_x = true;
    report_heading(report, "every answer is checked");
    report_say(report,
               "%u rows of %d bytes. PostgreSQL %s.\n"
               "crossed: how often the enclave is entered or left in 100 selects.\n",
               outcome->rows, VALUE_BYTES, plan->has_postgres ? outcome->postgres_version : "is absent");
}

static void add_run(struct report *report, const struct server_plan *plan,
                    const struct server_outcome *outcome, size_t crowd, size_t id)
{
    const struct server_standing *all = outcome->standings[crowd];
    struct spread rates = spread_of(all[id].per_second, plan->repeats);
    struct record *run = report_run(report, labels[id].engine);
    char series[FIGURE_NAME_BYTES];

    record_text(run, "transport", labels[id].transport);
    record_count(run, "clients", plan->crowds[crowd]);
    record_number(run, "seconds", all[id].seconds, 6);
    record_count(run, "requests", all[id].requests);
    record_number(run, "per_second", rates.median, 1);
    record_number(run, "lowest_per_second", rates.fastest, 1);
    record_number(run, "highest_per_second", rates.slowest, 1);
    record_number(run, "rate_to_native", standing_ratio(plan, &all[id], &all[labels[id].native]), 4);
    if (labels[id].has_enclave) {
        record_count(run, "transitions", all[id].transitions);
        record_number(run, "transitions_per_100", transitions_per_100(&all[id]), 4);
    }
    snprintf(series, sizeof series, "%s, %s", labels[id].engine, labels[id].transport);
    figure_add_point(&report->figure, series, plan->crowds[crowd], rates);
}

static void add_target(struct report *report, const struct server_plan *plan,
                       const struct server_verdict *verdict)
{
    struct record *target = record_append(&report->lists, "targets");
    bool is_measured = !isnan(verdict->figure), is_met = server_verdict_is_met(verdict);

    record_text(target, "target", verdict->text);
    record_number(target, "limit", verdict->limit, 2);
    record_number(target, "figure", verdict->figure, 4);
    record_number(target, "clients", is_measured ? (double)verdict->clients : NAN, 0);
    record_truth(target, "met", is_met, is_measured && !plan->quick);
    report_say(report, "  %-49s %s %4.2f  ", verdict->text, verdict->is_floor ? ">=" : " <", verdict->limit);
    if (!is_measured)
        report_say(report, "not measured\n");
    else if (plan->quick)
        report_say(report, "not judged with --quick\n");
    else
        report_say(report, "%s: %.2f with %u\n", is_met ? "met" : "MISSED", verdict->figure,
                   verdict->clients);
}

void server_report_outcome(struct report *report, const struct server_plan *plan,
                           const struct server_outcome *outcome)
{
    struct server_verdict verdicts[SERVER_TARGETS];

    for (size_t crowd = 0; plan->crowds[crowd]; crowd++) {
        for (size_t id = 0; id < SERVER_CONTENDERS; id++)
            if (outcome->standings[crowd][id].seconds > 0)
                add_run(report, plan, outcome, crowd, id);
        report_say(report, "\n%u %s\n", plan->crowds[crowd], plan->crowds[crowd] == 1 ? "client" : "clients");
        report_table(report, columns);
    }
    server_judge(plan, outcome, verdicts);
    report_say(report, "\nTargets, each with the number of clients that does worst:\n");
    for (size_t i = 0; i < SERVER_TARGETS; i++)
        add_target(report, plan, &verdicts[i]);
}
