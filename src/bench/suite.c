#include "bench/suite.h"

#include "bench/oltp/oltp.h"
#include "bench/server/server.h"

#define PAPER_WARM_SIZE (80 * MIB)
#define BUFFER(mib)                                                                                          \
    {                                                                                                        \
        .size = (mib)*MIB                                                                                    \
    }

const struct suite suites[] = {
    {
        .name = "micro",
        .has_engines = true,
        .summary = "10 selects of a random row, each a scan of a table of 1 KiB rows",
        .transports = oltp_transports,
        .setup = STEP_MICRO_LOAD,
        .timed = STEP_MICRO_SELECT,
        .full_scans = MICRO_SELECTS,
        .size_is_bytes = true,
        .full = { { .size = 10 * MIB, .warm_size = PAPER_WARM_SIZE },
                  { .size = 50 * MIB, .warm_size = PAPER_WARM_SIZE },
                  { .size = 100 * MIB, .warm_size = PAPER_WARM_SIZE },
                  { .size = 250 * MIB, .warm_size = PAPER_WARM_SIZE },
                  { .size = 500 * MIB, .warm_size = PAPER_WARM_SIZE } },
        .quick = { { .size = 4 * MIB, .warm_size = 8 * MIB }, { .size = 48 * MIB, .warm_size = 8 * MIB } },
        .sweep = { .first = 10 * MIB, .last = 500 * MIB, .count = 50, .warm_size = PAPER_WARM_SIZE },
    },
    {
        .name = "speedtest1",
        .has_engines = true,
        .summary = "SQLite's own speedtest1: inserts, selects, joins, updates, indexes, VACUUM",
        .timed = STEP_SPEEDTEST1,
        .full = { { .size = 100, .warm_size = PAPER_WARM_SIZE }, { .size = 400, .data_to_warm = 8 } },
        .quick = { { .size = 10, .warm_size = PAPER_WARM_SIZE }, { .size = 30, .data_to_warm = 8 } },
        /* The paper gives its smaller size only as 51 MiB of data. */
        .sweep = { .first = 175, .last = 2000, .count = 2, .warm_size = 70 * MIB },
    },
    { .name = "tpcc",
      .kind = SUITE_OLTP,
      .summary = "orders and payments, derived from TPC-C; not audited, nor comparable with it",
      .has_engines = true,
      .transports = oltp_transports,
      .oltp = OLTP_TPCC },
    { .name = "tatp",
      .kind = SUITE_OLTP,
      .summary = "TATP: short lookups and updates in a register of subscribers",
      .has_engines = true,
      .transports = oltp_transports,
      .oltp = OLTP_TATP },
    { .name = "tpch",
      .kind = SUITE_TPCH,
      .summary = "22 analytical queries, derived from TPC-H; not audited, nor comparable with it",
      .has_engines = true },
    {
        .name = "epc",
        .kind = SUITE_EPC,
        .summary = "memset of ever larger buffers, which slows where the EPC runs out",
        .setup = STEP_BUFFER_ALLOCATE,
        .timed = STEP_BUFFER_FILL,
        .size_is_bytes = true,
        .full = { BUFFER(1), BUFFER(4), BUFFER(16), BUFFER(32), BUFFER(48), BUFFER(64), BUFFER(80),
                  BUFFER(88), BUFFER(96), BUFFER(112), BUFFER(128), BUFFER(160), BUFFER(192), BUFFER(224),
                  BUFFER(256) },
        .quick = { BUFFER(4), BUFFER(64), BUFFER(128) },
    },
    { .name = "store",
      .kind = SUITE_STORE,
      .summary = "databases on disk, beside plain SQLite files and SQLCipher" },
    { .name = "server",
      .kind = SUITE_SERVER,
      .transports = server_transports,
      .summary = "point selects from a server, beside SQLite without TLS and PostgreSQL" },
    { .name = "keeper",
      .kind = SUITE_KEEPER,
      .summary = "commits and selects through a keeper, beside a file anchor" },
    { .name = "grants",
      .kind = SUITE_GRANTS,
      .summary = "point selects by a member's grants, beside an owner's" },
    { .name = "ycsb",
      .kind = SUITE_YCSB,
      .transports = oltp_transports + 1,
      .summary = "YCSB's gets and puts in the key-value store, beside a table and Redis" },
    { .name = "proxy",
      .kind = SUITE_PROXY,
      .summary = "point selects by libpq through the proxy, beside the direct client's" },
    { 0 },
};
