/* tpch.h: the analytical workload, derived from TPC-H. Its data comes from outside, as dbgen's lines. */
#pragma once

#include "bench/workload/workload.h"

enum {
    TPCH_QUERIES = 22,
    TPCH_TABLES = 8,
    TPCH_SUPPLIER = 2 /* its table, which has 10,000 rows for each unit of scale */
};

struct tpch_table {
    const char *name;
    const char *types; /* a letter for each column: i, r or t */
    const char *create, *insert;
};

extern const struct tpch_table tpch_tables[TPCH_TABLES];
/* With the specification's validation parameters. Every engine, PostgreSQL too, runs this very text. */
extern const char *const tpch_queries[TPCH_QUERIES];

enum tpch_step {
    TPCH_CREATE,
    TPCH_INSERT, /* `lines` into table `number`; a bad one answers its place among them, a space, and why */
    TPCH_INDEX,
    TPCH_QUERY /* answers the number of rows, and then the result's totals */
};

struct tpch_order {
    enum tpch_step step;
    unsigned number; /* from 0 */
    const char *lines;
};

/* A bad line is SS_INVALID. */
ss_status tpch_obey(struct port *port, struct tpch_order order, struct answer answer);
ss_status tpch_obey_on(sqlite3 *db, struct tpch_order order, struct answer answer);
/* Equal, but for the rounding that comes of adding in another order. */
bool tpch_answers_agree(const char *left, const char *right);
