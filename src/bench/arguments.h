/* arguments.h (untrusted): the `bench` command's arguments, as the plan of the suite that they name. */
#pragma once

#include "bench/oltp/oltp.h"
#include "bench/server/server.h"
#include "bench/store/store.h"
#include "bench/tpch/tpch.h"
#include "bench/ycsb/ycsb.h"

struct bench_arguments {
    bool help;
    struct report_request report;
    const char *folder;
    uint64_t epc_model_bytes; /* 0 without the model */
    struct plan plan;         /* its suite says which of these count */
    struct store_plan store;
    struct server_plan server;
    struct oltp_plan oltp;
    struct tpch_plan tpch;
    struct ycsb_plan ycsb;
};

/* Any failure is a usage error. */
ss_status parse_bench_arguments(int argc, char **argv, struct bench_arguments *arguments,
                                struct ss_error *error);
