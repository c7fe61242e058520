#include "bench/oltp/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "host/about.h"

#define FULL_BAR "################"

const unsigned percentiles[PERCENTILES] = { 50, 95, 99 };

static bool is_tpcc(const struct oltp_plan *plan)
{
    return plan->suite->oltp == OLTP_TPCC;
}

static double median(const struct oltp_plan *plan, const double *rounds)
{
    return spread_of(rounds, plan->repeats).median;
}

static double time_to_native(const struct oltp_plan *plan, const struct oltp_outcome *outcome,
                             unsigned engine)
{
    return median_ratio(outcome->standings[engine].seconds, outcome->standings[ENGINE_NATIVE].seconds,
                        plan->repeats);
}

static const char *storage_of(const struct oltp_plan *plan)
{
    return plan->is_durable ? "durable" : oltp_is_local(plan) ? "in memory" : "not durable";
}

static void print_heading(const struct oltp_plan *plan, const struct oltp_outcome *outcome)
{
    printf("%s: %s\nBack end: %s. Median of %u; each run's consistency is checked%s.\n", plan->suite->name,
           plan->suite->summary, backend_name(), plan->repeats,
           plan->clients == 1 ? ", and its answers against native's" : "");
    if (plan->engines[OLTP_POSTGRES])
        printf("PostgreSQL %s has its own cache.\n", outcome->postgres_version);
    printf("\n%s: %u%s, %s of data, warm store %s\n", is_tpcc(plan) ? "Warehouses" : "Subscribers",
           plan->units, is_tpcc(plan) && plan->quick ? " (a twentieth of the rows)" : "",
           format_size(outcome->database_bytes).text, format_size(outcome->warm_size).text);
    printf("Clients: %u, %s, %s; %u transactions\n", plan->clients, plan->transport, storage_of(plan),
           plan->transactions);
    printf("  engine     %8s  lowest highest  p50 ms  p95 ms  p99 ms / native\n",
           is_tpcc(plan) ? "tpmC" : "a second");
}

void oltp_report_table(const struct oltp_plan *plan, const struct oltp_outcome *outcome)
{
    double best = 0;

    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++)
        best = plan->engines[engine] ? fmax(best, 1 / time_to_native(plan, outcome, engine)) : best;
    print_heading(plan, outcome);
    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++) {
        const struct oltp_standing *standing = &outcome->standings[engine];
        double rates[REPEATS_MAX], ratio = 1 / time_to_native(plan, outcome, engine);

        if (!plan->engines[engine])
            continue;
        for (unsigned round = 0; round < plan->repeats; round++)
            rates[round] = is_tpcc(plan) ? standing->new_orders_a_minute[round]
                                         : plan->transactions / standing->seconds[round];

        struct spread spread = spread_of(rates, plan->repeats);

        printf("  %-10s %8.0f %7.0f %7.0f", oltp_engine_name(engine), spread.median, spread.fastest,
               spread.slowest);
        for (size_t i = 0; i < PERCENTILES; i++)
            printf(" %7.3f", 1000 * median(plan, standing->latencies[i]));
        printf(" %8.2f %.*s\n", ratio, (int)lround((sizeof FULL_BAR - 1) * ratio / best), FULL_BAR);
    }
}

static void print_run(const struct oltp_plan *plan, const struct oltp_outcome *outcome, unsigned engine)
{
    const struct oltp_standing *standing = &outcome->standings[engine];
    struct spread spread = spread_of(standing->seconds, plan->repeats);

    printf("%s\n  {\"engine\": \"%s\", \"database_bytes\": %" PRIu64 ", \"warm_bytes\": %" PRIu64
           ", \"seconds\": %.6f, \"fastest_seconds\": %.6f, \"slowest_seconds\": %.6f, \"ratio_to_native\": "
           "%.4f, "
           "\"transactions_per_second\": %.1f",
           engine ? "," : "", oltp_engine_name(engine), outcome->database_bytes, outcome->warm_size,
           spread.median, spread.fastest, spread.slowest, time_to_native(plan, outcome, engine),
           plan->transactions / spread.median);
    if (is_tpcc(plan))
        printf(", \"tpmC\": %.1f", median(plan, standing->new_orders_a_minute));
    for (size_t i = 0; i < PERCENTILES; i++)
        printf(", \"p%u_seconds\": %.6f", percentiles[i], median(plan, standing->latencies[i]));
    putchar('}');
}

void oltp_report_json(const struct oltp_plan *plan, const struct oltp_outcome *outcome)
{
    printf("{\"suite\": \"%s\", \"summary\": \"%s\", \"backend\": \"%s\", \"repeats\": %u, \"%s\": %u, "
           "\"clients\": %u, "
           "\"transport\": \"%s\", \"storage\": \"%s\", \"transactions\": %u",
           plan->suite->name, plan->suite->summary, backend_name(), plan->repeats,
           is_tpcc(plan) ? "warehouses" : "subscribers", plan->units, plan->clients, plan->transport,
           storage_of(plan), plan->transactions);
    printf(plan->engines[OLTP_POSTGRES] ? ", \"postgresql\": \"%s\"" : ", \"postgresql\": null",
           outcome->postgres_version);
    fputs(", \"runs\": [", stdout);
    for (unsigned engine = 0; engine < OLTP_ENGINES; engine++)
        if (plan->engines[engine])
            print_run(plan, outcome, engine);
    puts("\n]}");
}
