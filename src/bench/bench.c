/* bench.c (untrusted): the `bench` command. */
#include "bench/bench.h"

#include "bench/arguments.h"
#include "bench/epc_model.h"
#include "bench/memory/memory.h"
#include "bench/server/granted.h"
#include "bench/server/kept.h"
#include "bench/server/proxied.h"
#include "common/exit_status.h"

void bench_usage(FILE *out)
{
    fputs("Usage: sqlshield bench SUITE [OPTIONS]\n"
          "Times sqlshield beside native (SQLite without an enclave) and, in memory, vanilla (SQLite inside "
          "the\n"
          "enclave, without the VME).\n"
          "\nSuites:\n",
          out);
    for (const struct suite *suite = suites; suite->name; suite++)
        fprintf(out, "  %-18s%s\n", suite->name, suite->summary);
    fputs("\nOptions:\n"
          "  --quick           small sizes, one round\n"
          "  --json            JSON in place of the table\n"
          "  --csv             CSV in place of the table, a row for each run\n"
          "  --svg FILE        also draw the suite's figure\n"
          "  --progress        a line on standard error for each step\n"
          "  --repeat N        rounds, of which the median is reported (default 3)\n"
          "  --epc-model SIZE  in memory: model SGX's paging with an EPC of this size, such as 92MiB\n"
          "\nFor micro and speedtest1, which run every VME mode:\n"
          "  --engines LIST    only these beside native, such as vanilla,C-I,CFI\n"
          "  --size LIST       these sizes: bytes for micro and epc, its --size for speedtest1\n"
          "  --sweep           the STANlite paper's sizes, which take long\n"
          "  --warm-size SIZE  the warm store in every case\n"
          "  --breakdown       speedtest1: also a table of its numbered tests\n"
          "  --transport NAME  micro: local, or through a server as below, with --address and --dir\n"
          "\nFor store:\n"
          "  --dir FOLDER      use this folder's disk (default: the current one); a full run needs 11 GiB\n"
          "  --only PART       commits, speedtest1, open, scan or size\n"
          "  --sqlcipher PEER  the program that `make sqlcipher-peer` builds\n"
          "\nFor server, which also takes --dir:\n"
          "  --clients LIST    numbers of clients (default: 1,4,16,64,200)\n"
          "  --transport NAME  only tcp or shm\n"
          "  --postgres        also the PostgreSQL server that PGHOST and libpq's other variables name\n"
          "\nFor keeper and proxy: --dir, and --clients (default: 1,16). For grants: --dir\n"
          "\nFor tpcc and tatp, which also take --engines, --warm-size, --dir and --postgres:\n"
          "  --warehouses N    tpcc's scale (default 1)\n"
          "  --subscribers N   tatp's (default 100000)\n"
          "  --count N         transactions to time in each run\n"
          "  --clients N       at once (default 1)\n"
          "  --transport NAME  local, tcp, shm or rdma (default: local for one client, else tcp)\n"
          "  --address HOST    for rdma: an address of the device's interface\n"
          "  --durable         each commit waits for the disk\n"
          "\nFor tpch, which also takes --engines, --warm-size, --dir, --sqlcipher and --postgres:\n"
          "  --scale N         of the data that tpchgen-cli is to make (default 1)\n"
          "  --data FOLDER     dbgen's .tbl files in its place\n"
          "  --durable         on files, as with either peer, and not in memory\n"
          "\nFor ycsb, which also takes --dir and --address:\n"
          "  --only PART       A, B, C or U (50, 95, 100 or 5% reads), cost or memory\n"
          "  --size LIST       bytes in a value (default: 16,64,256,1KiB,4KiB,16KiB)\n"
          "  --keys N          in each store (default 10000, and 100000 for memory)\n"
          "  --clients N       at once (default 16)\n"
          "  --transport NAME  tcp, shm or rdma (default: tcp and shm)\n"
          "  --redis           also the Redis server that scripts/with-redis starts\n",
          out);
}

static ss_status run_suite(struct bench_arguments *arguments, struct report *report, struct ss_error *error)
{
    if (arguments->plan.suite->kind == SUITE_STORE)
        return store_suite_run(&arguments->store, arguments->folder, report, error);
    if (arguments->plan.suite->kind == SUITE_SERVER)
        return server_suite_run(&arguments->server, arguments->folder, report, error);
    if (arguments->plan.suite->kind == SUITE_KEEPER)
        return keeper_suite_run(&arguments->server, arguments->folder, report, error);
    if (arguments->plan.suite->kind == SUITE_GRANTS)
        return grants_suite_run(&arguments->server, arguments->folder, report, error);
    if (arguments->plan.suite->kind == SUITE_PROXY)
        return proxy_suite_run(&arguments->server, arguments->folder, report, error);
    if (arguments->plan.suite->kind == SUITE_OLTP)
        return oltp_suite_run(&arguments->oltp, report, error);
    if (arguments->plan.suite->kind == SUITE_TPCH)
        return tpch_suite_run(&arguments->tpch, report, error);
    if (arguments->plan.suite->kind == SUITE_YCSB)
        return ycsb_suite_run(&arguments->ycsb, arguments->folder, report, error);
    return memory_suite_run(&arguments->plan, report, error);
}

static ss_status start_epc_model(uint64_t bytes, struct report *report, struct ss_error *error)
{
    if (epc_model_enable(bytes, error))
        return error->status;
    record_count(&report->facts, "epc_model_bytes", epc_model_bytes());
    report_caveat(report, "Times are modelled for an EPC of %s, not measured on SGX.",
                  format_size(epc_model_bytes()).text);
    return SS_OK;
}

static ss_status run_and_report(struct bench_arguments *arguments, struct ss_error *error)
{
    static struct report report;
    ss_status status = report_begin(&report, &arguments->report, error);

    if (!status && arguments->epc_model_bytes)
        status = start_epc_model(arguments->epc_model_bytes, &report, error);
    if (!status)
        status = run_suite(arguments, &report, error);
    return report_end(&report, status, error);
}

int bench_main(int argc, char **argv)
{
    struct bench_arguments arguments;
    struct ss_error error;

    if (parse_bench_arguments(argc, argv, &arguments, &error)) {
        fprintf(stderr, "sqlshield bench: %s\n\n", error.message);
        bench_usage(stderr);
        return EXIT_USAGE;
    }
    if (arguments.help) {
        bench_usage(stdout);
        return 0;
    }

    ss_status status = run_and_report(&arguments, &error);
    if (status)
        fprintf(stderr, "sqlshield bench: %s\n", error.message);
    return exit_status_of(status);
}
