#include "bench/server/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "bench/server/caller.h"
#include "bench/server/targets.h"
#include "host/about.h"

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

void server_report_heading(const struct server_plan *plan, const struct server_outcome *outcome)
{
    printf("server: point selects from %u rows of %d bytes, beside SQLite without TLS or enclave (native)\n"
           "Back end: %s. PostgreSQL %s. Median of %u; every answer is checked.\n",
           outcome->rows, VALUE_BYTES, backend_name(),
           plan->has_postgres ? outcome->postgres_version : "is absent", plan->repeats);
    fflush(stdout);
}

static void print_row(const struct server_plan *plan, const struct server_standing *all, size_t id)
{
    struct spread rates = spread_of(all[id].per_second, plan->repeats);

    printf("  %s  %-18s %10.0f %9.0f %9.0f %9.2f", labels[id].transport, labels[id].engine, rates.median,
           rates.fastest, rates.slowest, standing_ratio(plan, &all[id], &all[labels[id].native]));
    if (labels[id].has_enclave)
        printf(" %16.2f", transitions_per_100(&all[id]));
    putchar('\n');
}

static void print_verdict(const struct server_plan *plan, const struct server_verdict *verdict)
{
    printf("  %-49s %s %4.2f  ", verdict->text, verdict->is_floor ? ">=" : " <", verdict->limit);
    if (isnan(verdict->figure))
        puts("not measured");
    else if (plan->quick)
        puts("not judged with --quick");
    else
        printf("%s: %.2f with %u\n", server_verdict_is_met(verdict) ? "met" : "MISSED", verdict->figure,
               verdict->clients);
}

void server_report_table(const struct server_plan *plan, const struct server_outcome *outcome)
{
    struct server_verdict verdicts[SERVER_TARGETS];

    for (size_t crowd = 0; plan->crowds[crowd]; crowd++) {
        printf("\n%3u %-21s  selects/s    lowest   highest  / native  transitions/100\n", plan->crowds[crowd],
               plan->crowds[crowd] == 1 ? "client" : "clients");
        for (size_t id = 0; id < SERVER_CONTENDERS; id++)
            if (outcome->standings[crowd][id].requests)
                print_row(plan, outcome->standings[crowd], id);
    }
    server_judge(plan, outcome, verdicts);
    puts("\nTargets, each with the number of clients that does worst:");
    for (size_t i = 0; i < SERVER_TARGETS; i++)
        print_verdict(plan, &verdicts[i]);
}

static void print_run(const struct server_plan *plan, const struct server_outcome *outcome, size_t crowd,
                      size_t id, const char *separator)
{
    const struct server_standing *all = outcome->standings[crowd];
    struct spread rates = spread_of(all[id].per_second, plan->repeats);

    printf("%s\n  {\"engine\": \"%s\", \"transport\": \"%s\", \"clients\": %u, \"seconds\": %.6f, "
           "\"requests\": %" PRIu64 ", \"per_second\": %.1f, \"lowest_per_second\": %.1f, "
           "\"highest_per_second\": %.1f, \"rate_to_native\": %.4f",
           separator, labels[id].engine, labels[id].transport, plan->crowds[crowd], all[id].seconds,
           all[id].requests, rates.median, rates.fastest, rates.slowest,
           standing_ratio(plan, &all[id], &all[labels[id].native]));
    if (labels[id].has_enclave)
        printf(", \"transitions\": %" PRIu64, all[id].transitions);
    putchar('}');
}

static void print_target(const struct server_plan *plan, const struct server_verdict *verdict)
{
    const char *met = server_verdict_is_met(verdict) ? "true" : "false";

    printf("\n  {\"target\": \"%s\", \"limit\": %.2f", verdict->text, verdict->limit);
    if (isnan(verdict->figure))
        fputs(", \"figure\": null, \"clients\": null, \"met\": null}", stdout);
    else
        printf(", \"figure\": %.4f, \"clients\": %u, \"met\": %s}", verdict->figure, verdict->clients,
               plan->quick ? "null" : met);
}

void server_report_json(const struct server_plan *plan, const struct server_outcome *outcome)
{
    struct server_verdict verdicts[SERVER_TARGETS];
    size_t runs = 0;

    printf("{\"suite\": \"server\", \"backend\": \"%s\", \"repeats\": %u, \"rows\": %u", backend_name(),
           plan->repeats, outcome->rows);
    printf(plan->has_postgres ? ", \"postgresql\": \"%s\"" : ", \"postgresql\": null",
           outcome->postgres_version);
    fputs(", \"runs\": [", stdout);
    for (size_t crowd = 0; plan->crowds[crowd]; crowd++)
        for (size_t id = 0; id < SERVER_CONTENDERS; id++)
            if (outcome->standings[crowd][id].seconds > 0)
                print_run(plan, outcome, crowd, id, runs++ ? "," : "");
    fputs("\n], \"targets\": [", stdout);
    server_judge(plan, outcome, verdicts);
    for (size_t i = 0; i < SERVER_TARGETS; i++) {
        fputs(i ? "," : "", stdout);
        print_target(plan, &verdicts[i]);
    }
    puts("\n]}");
}
