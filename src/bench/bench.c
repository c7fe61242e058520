/* bench.c (untrusted): the `bench` command's arguments. */
#include "bench/bench.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/report.h"
#include "bench/server/server.h"
#include "bench/steps.h"
#include "bench/store/store.h"
#include "common/exit_status.h"

enum {
    DEFAULT_REPEATS = 3,
    SPEEDTEST1_SIZE_MAX = 10000
};

/* The options that each takes, by their letters. */
static const char *const options_of[SUITE_KINDS] = { "qjrhgesw", "qjrhgdoc", "qjrhgdnpt" };

struct arguments {
    struct plan plan;
    bool quick, json, help;
    const char *size;
    uint64_t warm_size;
    struct bench_case cases[CASES_MAX];
    struct store_plan store;
    struct server_plan server;
    const char *folder;
    const char *stray_options[SUITE_KINDS]; /* one that was given, and that the kind does not take */
};

void bench_usage(FILE *out)
{
    fputs("Usage: sqlshield bench SUITE [OPTIONS]\n"
          "Times sqlshield beside native (SQLite without an enclave). The suites in memory run every VME "
          "mode,\n"
          "and vanilla (SQLite inside the enclave, without the VME).\n"
          "\nSuites:\n",
          out);
    for (const struct suite *suite = suites; suite->name; suite++)
        fprintf(out, "  %-18s%s\n", suite->name, suite->summary);
    fputs("\nOptions:\n"
          "  --quick           small sizes, one round\n"
          "  --json            JSON in place of the table\n"
          "  --progress        a line on standard error for each step\n"
          "  --repeat N        rounds, of which the median is reported (default 3)\n"
          "\nIn memory:\n"
          "  --engines LIST    only these beside native, such as vanilla,C-I,CFI\n"
          "  --size SIZE       one size only: bytes of data for micro, its --size for speedtest1\n"
          "  --warm-size SIZE  the warm store in every case\n"
          "\nFor store:\n"
          "  --dir FOLDER      use this folder's disk (default: the current one); a full run needs 11 GiB\n"
          "  --only PART       commits, speedtest1, open or size\n"
          "  --sqlcipher PEER  the program that `make sqlcipher-peer` builds\n"
          "\nFor server, which also takes --dir:\n"
          "  --clients LIST    numbers of clients (default: 1,4,16,64,200)\n"
          "  --transport NAME  only tcp or shm\n"
          "  --postgres        also the PostgreSQL server that PGHOST and libpq's other variables name\n",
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

static ss_status take_memory_option(int option, struct arguments *arguments, struct ss_error *error)
{
    if (option == 'e')
        return choose_engines(optarg, &arguments->plan, error);
    if (option == 'w')
        return parse_warm_size(optarg, &arguments->warm_size, error);
    arguments->size = optarg;
    return SS_OK;
}

static ss_status take_disk_option(int option, struct arguments *arguments, struct ss_error *error)
{
    if (option == 'o')
        return store_choose_part(&arguments->store, optarg, error);
    if (option == 'd')
        arguments->folder = optarg;
    else
        arguments->store.sqlcipher.program = optarg;
    return SS_OK;
}

static ss_status take_option(const struct option *option, struct arguments *arguments, struct ss_error *error)
{
    for (size_t kind = 0; kind < SUITE_KINDS; kind++)
        if (!strchr(options_of[kind], option->val))
            arguments->stray_options[kind] = option->name;
    if (strchr("esw", option->val))
        return take_memory_option(option->val, arguments, error);
    if (strchr("doc", option->val))
        return take_disk_option(option->val, arguments, error);
    if (option->val == 'g')
        steps_print_as_lines();
    if (option->val == 't')
        return server_choose_transport(&arguments->server, optarg, error);
    if (option->val == 'n')
        return server_choose_crowds(&arguments->server, optarg, error);
    arguments->server.has_postgres |= option->val == 'p';
    arguments->quick |= option->val == 'q';
    arguments->json |= option->val == 'j';
    arguments->help |= option->val == 'h';
    return option->val == 'r' ? parse_count(optarg, "--repeat", REPEATS_MAX, &arguments->plan.repeats, error)
                              : SS_OK;
}

static ss_status parse_options(int argc, char **argv, struct arguments *arguments, struct ss_error *error)
{
    static const struct option options[] = {
        { "quick", no_argument, NULL, 'q' },
        { "json", no_argument, NULL, 'j' },
        { "engines", required_argument, NULL, 'e' },
        { "repeat", required_argument, NULL, 'r' },
        { "size", required_argument, NULL, 's' },
        { "warm-size", required_argument, NULL, 'w' },
        { "dir", required_argument, NULL, 'd' },
        { "only", required_argument, NULL, 'o' },
        { "sqlcipher", required_argument, NULL, 'c' },
        { "clients", required_argument, NULL, 'n' },
        { "postgres", no_argument, NULL, 'p' },
        { "transport", required_argument, NULL, 't' },
        { "progress", no_argument, NULL, 'g' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    int index = 0;

    for (int option = 0; (option = getopt_long_only(argc, argv, ":", options, &index)) != -1;) {
        if (option == ':' || option == '?')
            return ss_fail(error, SS_INVALID, "%s %s", argv[optind - 1],
                           option == ':' ? "needs a value" : "is not an option of bench");
        if (take_option(&options[index], arguments, error))
            return SS_INVALID;
    }
    return SS_OK;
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

static ss_status choose_suite(const char *name, struct arguments *arguments, struct ss_error *error)
{
    for (const struct suite *suite = suites; suite->name; suite++)
        if (strcasecmp(name, suite->name) == 0)
            arguments->plan.suite = suite;
    if (!arguments->plan.suite) {
        ss_fail(error, SS_INVALID, "name one of the suites");
        return SS_INVALID;
    }

    const char *stray = arguments->stray_options[arguments->plan.suite->kind];
    return stray ? ss_fail(error, SS_INVALID, "--%s is not an option of %s", stray, name) : SS_OK;
}

static ss_status parse_arguments(int argc, char **argv, struct arguments *arguments, struct ss_error *error)
{
    struct plan *plan = &arguments->plan;

    memset(plan->engines, true, sizeof plan->engines);
    if (parse_options(argc, argv, arguments, error))
        return SS_INVALID;
    if (arguments->help)
        return SS_OK;
    if (choose_suite(optind == argc - 1 ? argv[optind] : "", arguments, error))
        return SS_INVALID;
    if (!plan->repeats)
        plan->repeats = arguments->quick ? 1 : DEFAULT_REPEATS;
    arguments->store.repeats = arguments->server.repeats = plan->repeats;
    arguments->store.quick = arguments->server.quick = arguments->quick;
    return arguments->plan.suite->kind == SUITE_IN_MEMORY ? choose_cases(arguments, error) : SS_OK;
}

static ss_status run_in_memory(const struct arguments *arguments, struct ss_error *error)
{
    struct measurement results[CASES_MAX];
    size_t count = 0;

    for (const struct bench_case *each = arguments->cases; each->size; each++)
        for (size_t id = 0; id < ENGINE_COUNT; id++)
            steps_expect(arguments->plan.engines[id] ? arguments->plan.repeats : 0);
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

static ss_status run_suite(struct arguments *arguments, struct ss_error *error)
{
    if (arguments->plan.suite->kind == SUITE_STORE)
        return store_suite_run(&arguments->store, arguments->folder, arguments->json, error);
    if (arguments->plan.suite->kind == SUITE_SERVER)
        return server_suite_run(&arguments->server, arguments->folder, arguments->json, error);
    return run_in_memory(arguments, error);
}

int bench_main(int argc, char **argv)
{
    struct arguments arguments = { .folder = "." };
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

    ss_status status = run_suite(&arguments, &error);
    if (status)
        fprintf(stderr, "sqlshield bench: %s\n", error.message);
    return exit_status_of(status);
}
