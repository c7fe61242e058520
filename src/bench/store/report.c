#include "bench/store/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/about.h"

struct verdict {
    bool measured; /* false if the rival is absent */
    bool judged;   /* times at --quick's sizes are not */
    bool met;
    double ratio, limit;
};

static double ratio_between(const struct outcome *outcome, size_t index, size_t base_index)
{
    const struct standing *standing = &outcome->standings[index], *base = &outcome->standings[base_index];

    return outcome->contest->compares_sizes ? (double)standing->file_bytes / (double)base->file_bytes
                                            : median_ratio(standing->seconds, base->seconds, outcome->rounds);
}

static struct verdict judge(const struct store_plan *plan, const struct outcome *outcome)
{
    const struct target *target = &outcome->contest->target;
    const struct standing *rival = &outcome->standings[target->rival];
    struct verdict verdict = { .measured = rival->ran, .limit = target->ratio };

    if (!verdict.measured)
        return verdict;
    verdict.judged = !plan->quick || outcome->contest->compares_sizes;
    verdict.ratio = ratio_between(outcome, target->subject, target->rival);
    verdict.limit += (double)target->slack_bytes / (double)rival->file_bytes;
    verdict.met = verdict.ratio <= verdict.limit;
    return verdict;
}

void store_report_heading(const struct store_plan *plan)
{
    printf("store: databases on disk, beside plain SQLite files (native) and SQLCipher\n"
           "Back end: %s. File system: %s. Median of %u; every answer is checked against native's.\n",
           backend_name(), plan->scratch.file_system, plan->repeats);
    if (strcmp(plan->scratch.file_system, "tmpfs") == 0)
        puts(
            "A sync costs nothing on tmpfs, so these times say nothing about a disk: choose one with --dir.");
    fflush(stdout);
}

static void print_title(const struct store_plan *plan, const struct outcome *outcome)
{
    const struct contest *contest = outcome->contest;
    uint64_t cache_bytes = cache_bytes_with(outcome->warm_size),
             data_bytes = outcome->standings[0].file_bytes;

    printf("\n%s: %s\n", contest->part, contest->summary);
    if (outcome->warm_size)
        printf("%s of data, %.1f times the cache of %s; SQLCipher %s\n", format_size(data_bytes).text,
               (double)data_bytes / (double)cache_bytes, format_size(cache_bytes).text,
               plan->sqlcipher.program ? plan->sqlcipher.version : "is absent");
    if (contest->compares_sizes)
        printf("%" PRIu64 " rows at first\n", outcome->work);
}

static void print_column_names(const struct contest *contest)
{
    printf("  %-24s %10s", "engine", "file");
    if (contest->compares_sizes)
        printf(" %12s", "bytes");
    else
        printf(" %9s %9s %9s", "seconds", "fastest", "slowest");
    fputs("  / native", stdout);
    if (contest->unit)
        printf(" %9s/s", contest->unit);
    putchar('\n');
}

static void print_row(const struct outcome *outcome, size_t index)
{
    const struct contender *contender = &outcome->contest->contenders[index];
    const struct standing *standing = &outcome->standings[index];
    struct spread spread = spread_of(standing->seconds, outcome->rounds);

    printf("  %-9s %-14s %10s", contender_name(contender), contender->variant ? contender->variant : "",
           format_size(standing->file_bytes).text);
    if (outcome->contest->compares_sizes)
        printf(" %12" PRIu64, standing->file_bytes);
    else
        printf(" %9.3f %9.3f %9.3f", spread.median, spread.fastest, spread.slowest);
    printf(" %9.2f", ratio_between(outcome, index, 0));
    if (outcome->contest->unit)
        printf(" %11.0f", (double)outcome->work / spread.median);
    putchar('\n');
}

void store_report_table(const struct store_plan *plan, const struct outcome *outcome)
{
    struct verdict verdict = judge(plan, outcome);

    print_title(plan, outcome);
    print_column_names(outcome->contest);
    for (size_t i = 0; i < CONTENDERS_MAX; i++)
        if (outcome->standings[i].ran)
            print_row(outcome, i);
    printf("  Target: %s. ", outcome->contest->target.text);
    if (!verdict.measured)
        puts("Not measured: run `make sqlcipher-peer`, and pass --sqlcipher.");
    else if (!verdict.judged)
        puts("Not judged with --quick.");
    else
        printf("%s: %.3f against a limit of %.3f.\n", verdict.met ? "Met" : "MISSED", verdict.ratio,
               verdict.limit);
    fflush(stdout);
}

static void print_json_text(const char *name, const char *text)
{
    printf(text ? ", \"%s\": \"%s\"" : ", \"%s\": null", name, text);
}

/* An answer that got here equals native's, and so needs no escaping. */
static void print_run(const struct outcome *outcome, size_t index)
{
    const struct contender *contender = &outcome->contest->contenders[index];
    const struct standing *standing = &outcome->standings[index];
    struct spread spread = spread_of(standing->seconds, outcome->rounds);

    printf("\n  {\"part\": \"%s\"", outcome->contest->part);
    print_json_text("engine", contender_name(contender));
    print_json_text("variant", contender->variant);
    printf(", \"size\": %" PRIu64 ", \"file_bytes\": %" PRIu64
           ", \"seconds\": %.6f, \"fastest_seconds\": %.6f, "
           "\"slowest_seconds\": %.6f, \"ratio_to_native\": %.4f",
           outcome->work, standing->file_bytes, spread.median, spread.fastest, spread.slowest,
           ratio_between(outcome, index, 0));
    if (outcome->contest->unit)
        printf(", \"per_second\": %.1f", (double)outcome->work / spread.median);
    if (outcome->warm_size)
        printf(", \"cache_bytes\": %" PRIu64, cache_bytes_with(outcome->warm_size));
    print_json_text("answer", standing->answer);
    putchar('}');
}

static void print_target(const struct store_plan *plan, const struct outcome *outcome)
{
    struct verdict verdict = judge(plan, outcome);
    const char *met = verdict.met ? "true" : "false";

    printf("\n  {\"part\": \"%s\", \"size\": %" PRIu64, outcome->contest->part, outcome->work);
    print_json_text("target", outcome->contest->target.text);
    printf(verdict.measured ? ", \"ratio\": %.4f" : ", \"ratio\": null", verdict.ratio);
    printf(", \"limit\": %.4f, \"met\": %s}", verdict.limit, verdict.judged ? met : "null");
}

void store_report_json(const struct store_plan *plan, const struct outcome *outcomes, size_t count)
{
    printf("{\"suite\": \"store\", \"backend\": \"%s\", \"repeats\": %u", backend_name(), plan->repeats);
    print_json_text("file_system", plan->scratch.file_system);
    print_json_text("sqlcipher", plan->sqlcipher.program ? plan->sqlcipher.version : NULL);
    fputs(", \"runs\": [", stdout);
    for (size_t i = 0; i < count; i++) {
        for (size_t index = 0; index < CONTENDERS_MAX; index++) {
            if (outcomes[i].standings[index].ran) {
                fputs(i || index ? "," : "", stdout);
                print_run(&outcomes[i], index);
            }
        }
    }
    fputs("\n], \"targets\": [", stdout);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", stdout);
        print_target(plan, &outcomes[i]);
    }
    puts("\n]}");
}
