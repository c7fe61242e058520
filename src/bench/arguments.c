#include "bench/arguments.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/epc_model.h"
#include "bench/oltp/venue.h"
#include "bench/steps.h"

enum {
    DEFAULT_REPEATS = 3,
    SPEEDTEST1_SIZE_MAX = 10000,
    WAREHOUSES_MAX = 1000,
    SUBSCRIBERS_MAX = 100000000,
    TRANSACTIONS_MAX = 100000000,
    LETTERS = 128
};

static const struct option options[] = {
    { "quick", no_argument, NULL, 'q' },
    { "json", no_argument, NULL, 'j' },
    { "csv", no_argument, NULL, 'C' },
    { "svg", required_argument, NULL, 'G' },
    { "engines", required_argument, NULL, 'e' },
    { "repeat", required_argument, NULL, 'r' },
    { "size", required_argument, NULL, 's' },
    { "sweep", no_argument, NULL, 'P' },
    { "breakdown", no_argument, NULL, 'B' },
    { "warm-size", required_argument, NULL, 'w' },
    { "dir", required_argument, NULL, 'd' },
    { "only", required_argument, NULL, 'o' },
    { "sqlcipher", required_argument, NULL, 'c' },
    { "clients", required_argument, NULL, 'n' },
    { "postgres", no_argument, NULL, 'p' },
    { "transport", required_argument, NULL, 't' },
    { "progress", no_argument, NULL, 'g' },
    { "warehouses", required_argument, NULL, 'W' },
    { "subscribers", required_argument, NULL, 'S' },
    { "count", required_argument, NULL, 'N' },
    { "durable", no_argument, NULL, 'D' },
    { "address", required_argument, NULL, 'A' },
    { "scale", required_argument, NULL, 'F' },
    { "data", required_argument, NULL, 'T' },
    { "epc-model", required_argument, NULL, 'E' },
    { "keys", required_argument, NULL, 'K' },
    { "redis", no_argument, NULL, 'R' },
    { "help", no_argument, NULL, 'h' },
    /* Abbreviations that keep their meaning, though other names start so too. */
    { "w", required_argument, NULL, 'w' },
    { "wa", required_argument, NULL, 'w' },
    { "war", required_argument, NULL, 'w' },
    { "d", required_argument, NULL, 'd' },
    { "e", required_argument, NULL, 'e' },
    { "c", required_argument, NULL, 'n' },
    { "r", required_argument, NULL, 'r' },
    { "re", required_argument, NULL, 'r' },
    { 0 },
};

/* By their letters: NULL if not given, and "" for one that takes no value. */
struct given {
    char *values[LETTERS];
};

static ss_status read_options(int argc, char **argv, struct given *given, struct ss_error *error)
{
    static char none[] = "";

    for (int option = 0; (option = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        if (option == ':' || option == '?')
            return ss_fail(error, SS_INVALID, "%s %s", argv[optind - 1],
                           option == ':' ? "needs a value" : "is not an option of bench");
        given->values[option] = optarg ? optarg : none;
    }
    return SS_OK;
}

/* Leaves `*count` alone if the option was not given. */
static ss_status parse_count(const char *text, const char *option, unsigned most, unsigned *count,
                             struct ss_error *error)
{
    char *end = NULL;

    if (!text)
        return SS_OK;

    unsigned long number = strtoul(text, &end, 10);

    if (*end || number < 1 || number > most)
        return ss_fail(error, SS_INVALID, "%s takes a whole number from 1 to %u", option, most);
    *count = (unsigned)number;
    return SS_OK;
}

static ss_status choose_engines(char *list, bool engines[ENGINE_COUNT], struct ss_error *error)
{
    if (list)
        memset(engines + ENGINE_VANILLA, 0, ENGINE_COUNT - ENGINE_VANILLA);
    for (char *name = NULL; (name = strsep(&list, ","));) {
        const struct vme_mode *mode = NULL;

        if (strcasecmp(name, engine_name(ENGINE_VANILLA)) == 0)
            engines[ENGINE_VANILLA] = true;
        else if (!parse_vme_mode(name, &mode, error))
            engines[ENGINE_FIRST_MODE + (mode - vme_modes)] = true;
        else if (strcasecmp(name, engine_name(ENGINE_NATIVE)) != 0)
            return SS_INVALID;
    }
    return SS_OK;
}

static ss_status plan_store(char *const *values, struct bench_arguments *arguments, struct ss_error *error)
{
    arguments->store.quick = values['q'];
    arguments->store.repeats = arguments->plan.repeats;
    arguments->store.sqlcipher.program = values['c'];
    return values['o'] ? store_choose_part(&arguments->store, values['o'], error) : SS_OK;
}

static ss_status choose_transport(const char *name, const struct suite *suite, const char **chosen,
                                  struct ss_error *error)
{
    for (const char *const *transport = suite->transports; name && *transport; transport++)
        if (strcasecmp(name, *transport) == 0)
            *chosen = *transport;
    return name && !*chosen ? ss_fail(error, SS_INVALID, "'%s' is not a transport of %s", name, suite->name)
                            : SS_OK;
}

static ss_status parse_case_size(const char *text, const struct suite *suite, uint64_t *size,
                                 struct ss_error *error)
{
    unsigned count = 0;

    if (suite->size_is_bytes)
        return parse_size(text, "size of data", MIB, 1024 * GIB, size, error);

    ss_status status = parse_count(text, "--size", SPEEDTEST1_SIZE_MAX, &count, error);

    *size = count;
    return status;
}

/* Each size gets the warm store of the suite's first case. */
static ss_status choose_sizes(char *list, struct plan *plan, struct ss_error *error)
{
    struct bench_case *cases = plan->cases;
    size_t count = 0;

    for (char *item = NULL; (item = strsep(&list, ",")); count++) {
        cases[count] = cases[0];
        if (parse_case_size(item, plan->suite, &cases[count].size, error))
            return SS_INVALID;
        if (count == CASES_MAX || (count && cases[count].size <= cases[count - 1].size))
            return ss_fail(error, SS_INVALID, "--size takes up to %d rising sizes, between commas",
                           CASES_MAX);
    }
    cases[count].size = 0;
    return SS_OK;
}

static ss_status choose_cases(char *const *values, struct plan *plan, struct ss_error *error)
{
    const struct sweep *sweep = &plan->suite->sweep;

    if (values['s'] && values['P'])
        return ss_fail(error, SS_INVALID, "--size and --sweep both set the sizes: choose one");
    for (unsigned i = 0; i < sweep->count && values['P']; i++)
        plan->cases[i] =
            (struct bench_case){ .size = sweep->first + (sweep->last - sweep->first) * i / (sweep->count - 1),
                                 .warm_size = sweep->warm_size };
    if (!values['P'])
        memcpy(plan->cases, values['q'] ? plan->suite->quick : plan->suite->full, sizeof plan->suite->full);
    for (size_t i = 0; i < CASES_MAX && values['w']; i++)
        if (parse_warm_size(values['w'], &plan->cases[i].warm_size, error))
            return SS_INVALID;
    return values['s'] ? choose_sizes(values['s'], plan, error) : SS_OK;
}

static ss_status plan_in_memory(char *const *values, struct bench_arguments *arguments,
                                struct ss_error *error)
{
    struct plan *plan = &arguments->plan;

    memset(plan->engines, true, plan->suite->has_engines ? ENGINE_COUNT : ENGINE_FIRST_MODE);
    plan->shows_breakdown = values['B'];
    plan->rdma_address = values['A'];
    plan->folder = arguments->folder;
    if (choose_engines(values['e'], plan->engines, error) || choose_cases(values, plan, error) ||
        choose_transport(values['t'], plan->suite, &plan->transport, error))
        return SS_INVALID;
    plan->transport = plan->transport ? plan->transport : oltp_transports[0];
    plan->engines[ENGINE_VANILLA] &= !plan_has_server(plan);
    if (values['d'] && !plan_has_server(plan))
        return ss_fail(error, SS_INVALID, "--dir is for a server's file: add --transport tcp, shm or rdma");
    return venue_check_address(plan->transport, plan->rdma_address, error);
}

static ss_status plan_server(char *const *values, struct bench_arguments *arguments, struct ss_error *error)
{
    struct server_plan *plan = &arguments->server;

    *plan = (struct server_plan){ .quick = values['q'],
                                  .has_postgres = values['p'],
                                  .repeats = arguments->plan.repeats };
    if (values['n'] && server_choose_crowds(plan, values['n'], error))
        return SS_INVALID;
    return choose_transport(values['t'], arguments->plan.suite, &plan->transport, error);
}

static ss_status plan_oltp(char *const *values, struct bench_arguments *arguments, struct ss_error *error)
{
    struct oltp_plan *plan = &arguments->oltp;

    *plan = (struct oltp_plan){
        .suite = arguments->plan.suite,
        .engines = { [ENGINE_NATIVE] = true, [ENGINE_VANILLA] = true, [OLTP_POSTGRES] = values['p'] },
        .repeats = arguments->plan.repeats,
        .quick = values['q'],
        .is_durable = values['D'],
        .rdma_address = values['A'],
        .folder = arguments->folder
    };
    plan->engines[ENGINE_FIRST_MODE + (vme_default_mode - vme_modes)] = true;
    if (choose_engines(values['e'], plan->engines, error) ||
        (values['w'] && parse_warm_size(values['w'], &plan->warm_size, error)) ||
        parse_count(values['W'], "--warehouses", WAREHOUSES_MAX, &plan->units, error) ||
        parse_count(values['S'], "--subscribers", SUBSCRIBERS_MAX, &plan->units, error) ||
        parse_count(values['N'], "--count", TRANSACTIONS_MAX, &plan->transactions, error) ||
        parse_count(values['n'], "--clients", BENCH_CLIENTS_MAX, &plan->clients, error) ||
        choose_transport(values['t'], plan->suite, &plan->transport, error))
        return SS_INVALID;
    return oltp_complete_plan(plan, values['e'], error);
}

static ss_status plan_tpch(char *const *values, struct bench_arguments *arguments, struct ss_error *error)
{
    struct tpch_plan *plan = &arguments->tpch;
    char *end = NULL;

    *plan = (struct tpch_plan){ .engines = { [ENGINE_NATIVE] = true,
                                             [ENGINE_VANILLA] = true,
                                             [TPCH_SQLCIPHER] = values['c'],
                                             [TPCH_POSTGRES] = values['p'] },
                                .repeats = arguments->plan.repeats,
                                .is_on_disk = values['D'] || values['c'] || values['p'],
                                .scale = values['F']   ? strtod(values['F'], &end)
                                         : values['q'] ? TPCH_SCALE_MIN
                                                       : 1,
                                .data = values['T'],
                                .folder = arguments->folder,
                                .sqlcipher.program = values['c'] };
    plan->engines[ENGINE_FIRST_MODE + (vme_default_mode - vme_modes)] = true;
    if ((end && *end) || !(plan->scale >= TPCH_SCALE_MIN && plan->scale <= TPCH_SCALE_MAX))
        return ss_fail(error, SS_INVALID, "--scale takes a number from %g to %g", TPCH_SCALE_MIN,
                       TPCH_SCALE_MAX);
    if (values['F'] && values['T'])
        return ss_fail(error, SS_INVALID,
                       "--scale makes data, and --data has a scale of its own: choose one");
    if (choose_engines(values['e'], plan->engines, error) ||
        (values['w'] && parse_warm_size(values['w'], &plan->warm_size, error)))
        return SS_INVALID;
    plan->engines[ENGINE_VANILLA] &= !plan->is_on_disk;
    return SS_OK;
}

static ss_status plan_ycsb(char *const *values, struct bench_arguments *arguments, struct ss_error *error)
{
    struct ycsb_plan *plan = &arguments->ycsb;

    *plan = (struct ycsb_plan){ .quick = values['q'],
                                .has_redis = values['R'],
                                .repeats = arguments->plan.repeats,
                                .rdma_address = values['A'] };
    if (parse_count(values['K'], "--keys", YCSB_KEYS_MAX, &plan->keys, error) ||
        parse_count(values['n'], "--clients", BENCH_CLIENTS_MAX, &plan->clients, error) ||
        choose_transport(values['t'], arguments->plan.suite, plan->transports, error))
        return SS_INVALID;
    return ycsb_complete_plan(plan, values['o'], values['s'], error);
}

static const struct {
    const char *letters; /* of its options, beside those of every suite */
    ss_status (*plan)(char *const *values, struct bench_arguments *arguments, struct ss_error *error);
} kinds[SUITE_KINDS] = {
    [SUITE_IN_MEMORY] = { "eswPE", plan_in_memory }, [SUITE_EPC] = { "sE", plan_in_memory },
    [SUITE_STORE] = { "doc", plan_store },           [SUITE_SERVER] = { "dnpt", plan_server },
    [SUITE_OLTP] = { "ewdnptNDAE", plan_oltp },      [SUITE_TPCH] = { "ewdpcDFTE", plan_tpch },
    [SUITE_KEEPER] = { "dn", plan_server },          [SUITE_GRANTS] = { "d", plan_server },
    [SUITE_YCSB] = { "dnostAKR", plan_ycsb },        [SUITE_PROXY] = { "dn", plan_server },
};

static bool takes(const struct suite *suite, int letter)
{
    return strchr("qjCGrg", letter) || strchr(kinds[suite->kind].letters, letter) ||
           (suite->kind == SUITE_IN_MEMORY && strchr(suite->transports ? "tAd" : "B", letter)) ||
           (suite->kind == SUITE_OLTP && letter == (suite->oltp == OLTP_TPCC ? 'W' : 'S'));
}

static ss_status request_report(char *const *values, struct bench_arguments *arguments,
                                struct ss_error *error)
{
    arguments->report = (struct report_request){ .suite = arguments->plan.suite->name,
                                                 .summary = arguments->plan.suite->summary,
                                                 .repeats = arguments->plan.repeats,
                                                 .format = values['j']   ? REPORT_JSON
                                                           : values['C'] ? REPORT_CSV
                                                                         : REPORT_TABLE,
                                                 .svg_path = values['G'] };
    if (values['j'] && values['C'])
        return ss_fail(error, SS_INVALID, "--json and --csv both go to standard output: choose one");
    return values['G'] && !*values['G'] ? ss_fail(error, SS_INVALID, "--svg needs a file's name") : SS_OK;
}

static ss_status choose_epc_model(const char *size, struct bench_arguments *arguments, struct ss_error *error)
{
    enum suite_kind kind = arguments->plan.suite->kind;

    if (kind == SUITE_OLTP   ? !oltp_is_in_memory(&arguments->oltp)
        : kind == SUITE_TPCH ? arguments->tpch.is_on_disk
                             : plan_has_server(&arguments->plan))
        return ss_fail(error, SS_INVALID,
                       "--epc-model is for one client of a database in memory: leave out --transport, "
                       "--clients, --durable and the peers");
    return parse_size(size, "modelled EPC's size", EPC_MODEL_BYTES_MIN, EPC_MODEL_BYTES_MAX,
                      &arguments->epc_model_bytes, error);
}

ss_status parse_bench_arguments(int argc, char **argv, struct bench_arguments *arguments,
                                struct ss_error *error)
{
    struct given given = { 0 };
    char *const *values = given.values;
    const struct suite *suite = suites;

    if (read_options(argc, argv, &given, error))
        return SS_INVALID;
    *arguments = (struct bench_arguments){ .help = values['h'],
                                           .folder = values['d'] ? values['d'] : ".",
                                           .plan.repeats = values['q'] ? 1 : DEFAULT_REPEATS };
    if (arguments->help)
        return SS_OK;
    while (suite->name && (optind != argc - 1 || strcasecmp(argv[optind], suite->name) != 0))
        suite++;
    if (!suite->name)
        return ss_fail(error, SS_INVALID, "name one of the suites");
    for (const struct option *option = options; option->name; option++)
        if (values[option->val] && !takes(suite, option->val))
            return ss_fail(error, SS_INVALID, "--%s is not an option of %s", option->name, suite->name);
    if (values['g'])
        steps_print_as_lines();
    arguments->plan.suite = suite;
    if (parse_count(values['r'], "--repeat", REPEATS_MAX, &arguments->plan.repeats, error))
        return SS_INVALID;
    if (request_report(values, arguments, error) || kinds[suite->kind].plan(values, arguments, error))
        return SS_INVALID;
    return values['E'] ? choose_epc_model(values['E'], arguments, error) : SS_OK;
}
