/* bench.c (untrusted): the `bench` command's arguments. */
#include "bench/bench.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/report.h"
#include "common/exit_status.h"

enum {
    DEFAULT_REPEATS = 3,
    SPEEDTEST1_SIZE_MAX = 10000
};

struct arguments {
    struct plan plan;
    bool quick, json, help;
    const char *size;
    uint64_t warm_size;
    struct bench_case cases[CASES_MAX];
};

void bench_usage(FILE *out)
{
    fputs("Usage: sqlshield bench SUITE [OPTIONS]\n"
          "Times every VME mode beside native (SQLite in memory, no enclave) and vanilla (the same, inside "
          "it).\n"
          "\nSuites:\n",
          out);
    for (const struct suite *suite = suites; suite->name; suite++)
        fprintf(out, "  %-18s%s\n", suite->name, suite->summary);
    fputs("\nOptions:\n"
          "  --quick           small sizes, one round\n"
          "  --json            JSON in place of the table\n"
          "  --engines LIST    only these beside native, such as vanilla,C-I,CFI\n"
          "  --repeat N        rounds, of which the median is reported (default 3)\n"
          "  --size SIZE       one size only: bytes of data for micro, its --size for speedtest1\n"
          "  --warm-size SIZE  the warm store in every case\n",
          out);
}

static ss_status choose_engines(char *list, struct plan *plan, struct ss_error *error)
{
    memset(plan->engines + ENGINE_VANILLA, 0, ENGINE_COUNT - ENGINE_VANILLA);
    for (char *name = NULL; (name = strsep(&list, ","));) {
        const struct vme_mode *mode = NULL;

        if (strcasecmp(name, engine_name(ENGINE_VANILLA)) == 0)
            plan->engines[ENGINE_VANILLA] = true;
        else if (!parse_vme_mode(name, &mode, error))
            plan->engines[ENGINE_FIRST_MODE + (mode - vme_modes)] = true;
        else if (strcasecmp(name, engine_name(ENGINE_NATIVE)) != 0)
            return SS_INVALID;
    }
    return SS_OK;
}

static ss_status parse_count(const char *text, const char *option, unsigned most, unsigned *count,
                             struct ss_error *error)
{
    char *end = NULL;
    unsigned long number = strtoul(text, &end, 10);

    if (*end || number < 1 || number > most)
        return ss_fail(error, SS_INVALID, "%s takes a whole number from 1 to %u", option, most);
    *count = (unsigned)number;
    return SS_OK;
}

static ss_status parse_options(int argc, char **argv, struct arguments *arguments, struct ss_error *error)
{
    static const struct option options[] = {
        { "quick", no_argument, NULL, 'q' },         { "json", no_argument, NULL, 'j' },
        { "engines", required_argument, NULL, 'e' }, { "repeat", required_argument, NULL, 'r' },
        { "size", required_argument, NULL, 's' },    { "warm-size", required_argument, NULL, 'w' },
        { "help", no_argument, NULL, 'h' },          { 0 },
    };
    ss_status status = SS_OK;

    for (int option = 0; !status && (option = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        arguments->quick |= option == 'q';
        arguments->json |= option == 'j';
        arguments->help |= option == 'h';
        if (option == 'e')
            status = choose_engines(optarg, &arguments->plan, error);
        else if (option == 'r')
            status = parse_count(optarg, "--repeat", REPEATS_MAX, &arguments->plan.repeats, error);
        else if (option == 's')
            arguments->size = optarg;
        else if (option == 'w')
            status = parse_warm_size(optarg, &arguments->warm_size, error);
        else if (option == ':' || option == '?')
            status = ss_fail(error, SS_INVALID, "%s %s", argv[optind - 1],
                             option == ':' ? "needs a value" : "is not an option of bench");
    }
    return status;
}

static ss_status choose_cases(struct arguments *arguments, struct ss_error *error)
{
    const struct suite *suite = arguments->plan.suite;
    unsigned count = 0;
    ss_status status = SS_OK;

    memcpy(arguments->cases, arguments->quick ? suite->quick : suite->full, sizeof arguments->cases);
    for (size_t i = 0; i < CASES_MAX && arguments->warm_size; i++)
        arguments->cases[i].warm_size = arguments->warm_size;
    if (!arguments->size)
        return SS_OK;
    arguments->cases[1].size = 0;
    if (suite->size_is_bytes)
        return parse_size(arguments->size, "size of data", MIB, 1024 * GIB, &arguments->cases[0].size, error);
    status = parse_count(arguments->size, "--size", SPEEDTEST1_SIZE_MAX, &count, error);
    arguments->cases[0].size = count;
    return status;
}

static ss_status parse_arguments(int argc, char **argv, struct arguments *arguments, struct ss_error *error)
{
    struct plan *plan = &arguments->plan;

    memset(plan->engines, true, sizeof plan->engines);
    if (parse_options(argc, argv, arguments, error))
        return SS_INVALID;
    if (arguments->help)
        return SS_OK;
    for (const struct suite *suite = suites; suite->name && optind == argc - 1; suite++)
        if (strcasecmp(argv[optind], suite->name) == 0)
            plan->suite = suite;
    if (!plan->suite) {
        ss_fail(error, SS_INVALID, "name one of the suites");
        return SS_INVALID;
    }
    if (!plan->repeats)
        plan->repeats = arguments->quick ? 1 : DEFAULT_REPEATS;
    return choose_cases(arguments, error);
}

static ss_status run(const struct arguments *arguments, struct ss_error *error)
{
    struct measurement results[CASES_MAX];
    size_t count = 0;

    if (!arguments->json)
        report_heading(&arguments->plan);
    for (; arguments->cases[count].size; count++) {
        if (measure(&arguments->plan, &arguments->cases[count], &results[count], error))
            return error->status;
        if (!arguments->json)
            report_table(&arguments->plan, &results[count]);
    }
    if (arguments->json)
        report_json(&arguments->plan, results, count);
    return SS_OK;
}

int bench_main(int argc, char **argv)
{
    struct arguments arguments = { 0 };
    struct ss_error error;

    if (parse_arguments(argc, argv, &arguments, &error)) {
        fprintf(stderr, "sqlshield bench: %s\n\n", error.message);
        bench_usage(stderr);
        return EXIT_USAGE;
    }
    if (arguments.help) {
        bench_usage(stdout);
        return 0;
    }

    ss_status status = run(&arguments, &error);
    if (status)
        fprintf(stderr, "sqlshield bench: %s\n", error.message);
    return exit_status_of(status);
}
