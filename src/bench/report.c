#include "bench/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/about.h"

/* The floor is that of a mode that both caches and encrypts. */
static bool has_floor(const struct measurement *result, unsigned id)
{
    return result->floor_seconds > 0 && engine_mode(id) && engine_mode(id)->caches &&
           engine_mode(id)->encrypts;
}

void report_heading(const struct plan *plan)
{
    printf("%s: %s\nBack end: %s. Median of %u; every answer is checked against native's.\n",
           plan->suite->name, plan->suite->summary, backend_name(), plan->repeats);
    fflush(stdout);
}

void report_table(const struct plan *plan, const struct measurement *result)
{
    printf("\n%s of data, %.1f times the warm store of %s\n", format_size(result->database_bytes).text,
           (double)result->database_bytes / (double)result->warm_size, format_size(result->warm_size).text);
    printf("  engine     seconds   fastest   slowest  / native%s\n",
           result->floor_seconds > 0 ? "   / floor" : "");
    for (unsigned id = 0; id < ENGINE_COUNT; id++) {
        const struct timing *timing = &result->engines[id];

        if (!plan->engines[id])
            continue;
        printf("  %-8s %9.3f %9.3f %9.3f %9.2f", engine_name(id), timing->seconds.median,
               timing->seconds.fastest, timing->seconds.slowest, timing->to_native);
        if (has_floor(result, id))
            printf(" %9.2f", timing->to_floor);
        puts(engine_mode(id) == vme_default_mode ? "  (default)" : "");
    }
    if (result->floor_seconds > 0)
        printf("  %-8s %9.3f  (native, plus bare AES-GCM for the pages that do not fit)\n", "floor",
               result->floor_seconds);
    fflush(stdout);
}

static void print_run(const struct measurement *result, unsigned id)
{
    const struct timing *timing = &result->engines[id];

    printf("\n  {\"engine\": \"%s\", \"size\": %" PRIu64 ", \"database_bytes\": %" PRIu64
           ", \"warm_bytes\": %" PRIu64 ", \"seconds\": %.6f, \"fastest_seconds\": %.6f, "
           "\"slowest_seconds\": %.6f, \"ratio_to_native\": %.4f",
           engine_name(id), result->size, result->database_bytes, result->warm_size, timing->seconds.median,
           timing->seconds.fastest, timing->seconds.slowest, timing->to_native);
    if (has_floor(result, id))
        printf(", \"floor_seconds\": %.6f, \"ratio_to_floor\": %.4f", result->floor_seconds,
               timing->to_floor);
    putchar('}');
}

void report_json(const struct plan *plan, const struct measurement *results, size_t count)
{
    const char *separator = "";

    printf("{\"suite\": \"%s\", \"backend\": \"%s\", \"repeats\": %u, \"runs\": [", plan->suite->name,
           backend_name(), plan->repeats);
    for (size_t i = 0; i < count; i++) {
        for (unsigned id = 0; id < ENGINE_COUNT; id++) {
            if (plan->engines[id]) {
                fputs(separator, stdout);
                print_run(&results[i], id);
                separator = ",";
            }
        }
    }
    puts("\n]}");
}
