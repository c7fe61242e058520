#include "bench/store/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

static struct verdict judge_memory(const struct store_plan *plan, const struct outcome *outcome)
{
    const struct target *target = &outcome->contest->memory_target;
    double ratio = (double)outcome->standings[target->subject].trusted_bytes /
                   (double)outcome->standings[target->rival].trusted_bytes;

    return (struct verdict){ .measured = true,
                             .judged = !plan->quick,
                             .met = ratio <= target->ratio,
                             .ratio = ratio,
                             .limit = target->ratio };
}

void store_report_facts(struct report *report, const struct store_plan *plan)
{
    record_text(&report->facts, "file_system", plan->scratch.file_system);
    record_text(&report->facts, "sqlcipher", plan->sqlcipher.program ? plan->sqlcipher.version : NULL);
    if (strcmp(plan->scratch.file_system, "tmpfs") == 0)
        report_caveat(
            report,
            "A sync costs nothing on tmpfs, so these times say nothing about a disk: choose one with --dir.");
    figure_describe(&report->figure, NULL, "Time or size, against the first native's (log scale)",
                    "store: databases on disk (%s); shorter is better", plan->scratch.file_system);
    report->figure.log_y = true;
    report_heading(report, "every answer is checked against native's");
    report_say(report, "File system: %s.\n", plan->scratch.file_system);
}

static void add_bar(struct figure *figure, const struct outcome *outcome, size_t index)
{
    const struct contender *contender = &outcome->contest->contenders[index];
    double ratios[REPEATS_MAX];
    char group[FIGURE_NAME_BYTES];

    snprintf(group, sizeof group, outcome->contest->compares_sizes ? "%s: %" PRIu64 " rows" : "%s",
             outcome->contest->part, outcome->work);
    for (unsigned round = 0; round < outcome->rounds; round++)
        ratios[round] = outcome->contest->compares_sizes
                            ? ratio_between(outcome, index, 0)
                            : outcome->standings[index].seconds[round] / outcome->standings[0].seconds[round];
    figure_add_bar(figure, contender_name(contender), group, contender->variant,
                   spread_of(ratios, outcome->rounds));
}

static void add_run(struct report *report, const struct outcome *outcome, size_t index)
{
    const struct contender *contender = &outcome->contest->contenders[index];
    const struct standing *standing = &outcome->standings[index];
    struct spread seconds = spread_of(standing->seconds, outcome->rounds);
    struct record *run = report_run(report, contender_name(contender));

    record_text(run, "part", outcome->contest->part);
    record_text(run, "variant", contender->variant);
    record_count(run, "size", outcome->work);
    record_count(run, "file_bytes", standing->file_bytes);
    if (standing->trusted_bytes)
        record_count(run, "trusted_bytes", standing->trusted_bytes);
    record_timing(run, seconds, ratio_between(outcome, index, 0));
    if (outcome->contest->unit)
        record_number(run, "per_second", (double)outcome->work / seconds.median, 1);
    if (outcome->warm_size)
        record_count(run, "cache_bytes", cache_bytes_with(outcome->warm_size));
    record_text(run, "answer", standing->answer);
    add_bar(&report->figure, outcome, index);
}

static void print_table(struct report *report, const struct store_plan *plan, const struct outcome *outcome)
{
    const struct contest *contest = outcome->contest;
    const struct table_column file = { .title = "file", .key = "file_bytes", .is_size = true };
    const struct table_column trusted = { .title = "trusted", .key = "trusted_bytes", .is_size = true };
    const struct table_column rate = { .title = "a second", .key = "per_second" };
    const struct table_column of_sizes[] = {
        ENGINE_COLUMN, file, { .title = "bytes", .key = "file_bytes" }, RATIO_COLUMN, { 0 }
    };
    const struct table_column of_times[] = { ENGINE_COLUMN,
                                             { .title = "", .key = "variant" },
                                             file,
                                             SECONDS_COLUMNS,
                                             contest->memory_target.text ? trusted : rate,
                                             RATIO_COLUMN,
                                             { 0 } };
    uint64_t cache_bytes = cache_bytes_with(outcome->warm_size),
             data_bytes = outcome->standings[0].file_bytes;

    report_say(report, "\n%s: %s\n", contest->part, contest->summary);
    if (outcome->warm_size && contest->load)
        report_say(report, "A cache of %s\n", format_size(cache_bytes).text);
    else if (outcome->warm_size)
        report_say(report, "%s of data, %.1f times the cache of %s; SQLCipher %s\n",
                   format_size(data_bytes).text, (double)data_bytes / (double)cache_bytes,
                   format_size(cache_bytes).text,
                   plan->sqlcipher.program ? plan->sqlcipher.version : "is absent");
    if (contest->compares_sizes)
        report_say(report, "%" PRIu64 " rows at first\n", outcome->work);
    report_table(report, contest->compares_sizes ? of_sizes : of_times);
}

static void add_target(struct report *report, const struct outcome *outcome, const char *text,
                       struct verdict verdict)
{
    struct record *target = record_append(&report->lists, "targets");

    record_text(target, "part", outcome->contest->part);
    record_count(target, "size", outcome->work);
    record_text(target, "target", text);
    record_number(target, "ratio", verdict.measured ? verdict.ratio : NAN, 4);
    record_number(target, "limit", verdict.limit, 4);
    record_truth(target, "met", verdict.met, verdict.judged);
    report_say(report, "  Target: %s. ", text);
    if (!verdict.measured)
        report_say(report, "Not measured: run `make sqlcipher-peer`, and pass --sqlcipher.\n");
    else if (!verdict.judged)
        report_say(report, "Not judged with --quick.\n");
    else
        report_say(report, "%s: %.3f against a limit of %.3f.\n", verdict.met ? "Met" : "MISSED",
                   verdict.ratio, verdict.limit);
}

void store_report_contest(struct report *report, const struct store_plan *plan, const struct outcome *outcome)
{
    for (size_t i = 0; i < CONTENDERS_MAX; i++)
        if (outcome->standings[i].ran)
            add_run(report, outcome, i);
    print_table(report, plan, outcome);
    add_target(report, outcome, outcome->contest->target.text, judge(plan, outcome));
    if (outcome->contest->memory_target.text)
        add_target(report, outcome, outcome->contest->memory_target.text, judge_memory(plan, outcome));
}
