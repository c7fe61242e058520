/* report.c (untrusted): the tpch suite's outcome. Engines are compared by the geometric mean of their
 * queries' times, so that no one query decides. */
#include <math.h>
#include <string.h>

#include "bench/baseline_file.h"
#include "bench/tpch/tpch.h"

/* By round. */
struct summary {
    double total[REPEATS_MAX], mean[REPEATS_MAX];
};

static struct summary summarize(const struct tpch_plan *plan, const struct tpch_outcome *outcome,
                                unsigned engine)
{
    struct summary summary = { 0 };

    for (unsigned round = 0; round < plan->repeats; round++) {
        double logarithms = 0;

        for (unsigned query = 0; query < TPCH_QUERIES; query++) {
            summary.total[round] += outcome->seconds[engine][query][round];
            logarithms += log(outcome->seconds[engine][query][round]);
        }
        summary.mean[round] = exp(logarithms / TPCH_QUERIES);
    }
    return summary;
}

static double mean_to(const struct tpch_plan *plan, const struct tpch_outcome *outcome, unsigned engine,
                      unsigned base)
{
    struct summary own = summarize(plan, outcome, engine), other = summarize(plan, outcome, base);

    return median_ratio(own.mean, other.mean, plan->repeats);
}

static void add_run(struct report *report, const struct tpch_plan *plan, const struct tpch_outcome *outcome,
                    unsigned engine)
{
    struct summary summary = summarize(plan, outcome, engine);
    struct record *run = report_run(report, tpch_engine_name(engine));

    record_count(run, "database_bytes", outcome->database_bytes);
    record_count(run, "warm_bytes", plan->warm_size);
    record_timing(run, spread_of(summary.total, plan->repeats),
                  mean_to(plan, outcome, engine, ENGINE_NATIVE));
    record_faults(run, outcome->faults[engine], plan->repeats);
    record_number(run, "geometric_mean_seconds", spread_of(summary.mean, plan->repeats).median, 6);
    if (plan->engines[TPCH_SQLCIPHER])
        record_number(run, "speed_to_sqlcipher", 1 / mean_to(plan, outcome, engine, TPCH_SQLCIPHER), 4);
    for (unsigned query = 0; query < TPCH_QUERIES; query++) {
        const double *seconds = outcome->seconds[engine][query];
        struct record *each = record_append(run, "queries");

        record_count(each, "query", query + 1);
        record_count(each, "rows", outcome->rows[query]);
        record_timing(each, spread_of(seconds, plan->repeats),
                      median_ratio(seconds, outcome->seconds[ENGINE_NATIVE][query], plan->repeats));
    }
}

static void add_query(struct report *report, const struct tpch_plan *plan, const struct tpch_outcome *outcome,
                      unsigned query)
{
    char name[8];

    snprintf(name, sizeof name, "%u", query + 1);
    report_say(report, "  %5s", name);
    for (unsigned engine = 0; engine < TPCH_ENGINES; engine++) {
        struct spread seconds = spread_of(outcome->seconds[engine][query], plan->repeats);

        if (!plan->engines[engine])
            continue;
        report_say(report, " %10.4f", seconds.median);
        figure_add_bar(&report->figure, tpch_engine_name(engine), name, NULL, seconds);
    }
    report_say(report, "\n");
}

static void add_facts(struct report *report, const struct tpch_plan *plan, const struct tpch_outcome *outcome)
{
    const char *storage = plan->is_on_disk ? "on disk" : "in memory";

    record_number(&report->facts, "scale", plan->scale, 4);
    record_text(&report->facts, "storage", storage);
    record_text(&report->facts, "sqlcipher", plan->engines[TPCH_SQLCIPHER] ? plan->sqlcipher.version : NULL);
    record_text(&report->facts, "postgresql",
                plan->engines[TPCH_POSTGRES] ? outcome->postgres_version : NULL);
    figure_describe(&report->figure, "Query; derived from TPC-H, and not audited", "Seconds",
                    "tpch: scale %g, %s of data %s, warm store %s", plan->scale,
                    format_size(outcome->database_bytes).text, storage, format_size(plan->warm_size).text);
    report->figure.log_y = true;
    report_heading(report, "every answer is checked against native's");
    report_say(report, "\n%s\n", report->figure.title + strlen("tpch: "));
    if (plan->is_on_disk)
        report_say(report, "native%s: a page cache of %s\n",
                   plan->engines[TPCH_SQLCIPHER] ? " and sqlcipher" : "",
                   format_size(cache_bytes_with(plan->warm_size)).text);
    if (plan->engines[TPCH_POSTGRES])
        report_say(report, "PostgreSQL %s has its own cache, and may use several cores.\n",
                   outcome->postgres_version);
}

void tpch_report(struct report *report, const struct tpch_plan *plan, const struct tpch_outcome *outcome)
{
    static const struct table_column columns[] = {
        ENGINE_COLUMN,
        SECONDS_COLUMNS,
        { .title = "mean", .key = "geometric_mean_seconds", .decimals = 3 },
        { .title = "speed / sqlcipher", .key = "speed_to_sqlcipher", .decimals = 2 },
        FAULTS_COLUMN,
        RATIO_COLUMN,
        { 0 },
    };

    add_facts(report, plan, outcome);
    report_say(report, "  query");
    for (unsigned engine = 0; engine < TPCH_ENGINES; engine++)
        if (plan->engines[engine]) {
            report_say(report, " %10s", tpch_engine_name(engine));
            add_run(report, plan, outcome, engine);
        }
    report_say(report, "\n");
    for (unsigned query = 0; query < TPCH_QUERIES; query++)
        add_query(report, plan, outcome, query);
    report_say(report, "\nAll 22. The ratios are of the geometric means.\n");
    report_table(report, columns);
}
