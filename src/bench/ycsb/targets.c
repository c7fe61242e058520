/* targets.c (untrusted): what the key-value store is held to. A target is listed if its part has run. */
#include <math.h>
#include <string.h>

#include "bench/ycsb/outcome.h"

enum {
    MEMORY_TARGET_KEYS = 100000
};

struct verdict {
    char text[80];
    double figure, limit;
    bool is_floor;
};

const struct heat *ycsb_find_heat(const struct ycsb_outcome *outcome, const struct heat *like)
{
    for (const struct heat *heat = outcome->heats; heat < outcome->heats + outcome->heat_count; heat++)
        if (heat->engine == like->engine && heat->workload == like->workload && heat->size == like->size &&
            !heat->metered == !like->metered && strcmp(heat->transport, like->transport) == 0)
            return heat;
    return NULL;
}

double ycsb_rate_to_redis(const struct ycsb_plan *plan, const struct ycsb_outcome *outcome,
                          const struct heat *heat)
{
    const struct heat *redis =
        ycsb_find_heat(outcome, &(struct heat){ YCSB_REDIS, heat->workload, "tcp", .size = heat->size });

    return redis ? median_ratio(heat->per_second, redis->per_second, plan->repeats) : NAN;
}

static void pronounce(struct report *report, const struct verdict *verdict, bool is_judged)
{
    bool is_met = verdict->is_floor ? verdict->figure >= verdict->limit : verdict->figure <= verdict->limit;

    if (!record_find(&report->lists, "targets"))
        report_say(report, "\nTargets for client-encryption:\n");

    struct record *target = record_append(&report->lists, "targets");

    record_text(target, "target", verdict->text);
    record_number(target, "limit", verdict->limit, 2);
    record_number(target, "figure", verdict->figure, 4);
    record_truth(target, "met", is_met, is_judged);
    report_say(report, "  %-52s %s %4.1f  %5.2f %s\n", verdict->text,
               verdict->is_floor ? ">=" : "<=", verdict->limit, verdict->figure,
               !is_judged ? "not judged"
               : is_met   ? "met"
                          : "MISSED");
}

static void judge_cost(struct report *report, const struct ycsb_plan *plan,
                       const struct ycsb_outcome *outcome, const struct heat *large)
{
    struct heat like = *large;
    struct verdict flat = { .limit = 1.2 }, lighter = { .limit = 1.4, .is_floor = true };

    if (large->workload == YCSB_C) {
        like.size = YCSB_SMALL_BYTES;
        flat.figure =
            median_ratio(large->in_enclave, ycsb_find_heat(outcome, &like)->in_enclave, plan->repeats);
        snprintf(flat.text, sizeof flat.text, "%s: a get's enclave time, 16 KiB / 256 B", large->transport);
        pronounce(report, &flat, !plan->quick);
    }
    like.size = large->size;
    like.engine = YCSB_SERVER_ENCRYPTS;
    lighter.figure = median_ratio(ycsb_find_heat(outcome, &like)->in_server, large->in_server, plan->repeats);
    snprintf(lighter.text, sizeof lighter.text, "%s, %s, 16 KiB: server CPU, server-encryption / own",
             large->transport, ycsb_part_names[large->workload]);
    pronounce(report, &lighter, !plan->quick);
}

static void judge_beside_redis(struct report *report, const struct ycsb_plan *plan,
                               const struct ycsb_outcome *outcome, unsigned size)
{
    struct verdict verdict = { .figure = NAN, .limit = 2, .is_floor = true };

    for (enum ycsb_part workload = 0; workload < YCSB_WORKLOADS; workload++) {
        const struct heat *heat =
            ycsb_find_heat(outcome, &(struct heat){ YCSB_CLIENT_ENCRYPTS, workload, "shm", .size = size });

        if (heat)
            verdict.figure = fmin(verdict.figure, ycsb_rate_to_redis(plan, outcome, heat));
    }
    snprintf(verdict.text, sizeof verdict.text, "shm, %s: rate / Redis's, in the worst workload",
             format_size(size).text);
    if (!isnan(verdict.figure))
        pronounce(report, &verdict, !plan->quick);
}

void ycsb_report_targets(struct report *report, const struct ycsb_plan *plan,
                         const struct ycsb_outcome *outcome)
{
    struct verdict memory = { .figure = (double)outcome->memory.trusted_bytes / MIB, .limit = 12 };

    for (const unsigned *size = plan->sizes; *size; size++)
        judge_beside_redis(report, plan, outcome, *size);
    for (const struct heat *heat = outcome->heats; heat < outcome->heats + outcome->heat_count; heat++)
        if (heat->metered && heat->engine == YCSB_CLIENT_ENCRYPTS && heat->size == YCSB_LARGE_BYTES)
            judge_cost(report, plan, outcome, heat);
    snprintf(memory.text, sizeof memory.text, "MiB of trusted memory for %u keys", plan->memory_keys);
    if (plan->parts[YCSB_MEMORY])
        pronounce(report, &memory, plan->memory_keys == MEMORY_TARGET_KEYS);
    record_list(&report->lists, "targets");
}
