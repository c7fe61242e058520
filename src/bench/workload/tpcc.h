/* tpcc.h: what the parts of the workload derived from TPC-C share. Clauses are those of its
 * specification, 5.11. */
#pragma once

#include "bench/workload/oltp.h"

enum {
    DISTRICTS = 10,
    ORDER_LINES_MAX = 15,
    LAST_NAME_BYTES = 17
};

int item_count(struct scale scale);
/* Of a district, which starts with as many orders. */
int customer_count(struct scale scale);
/* The highest number that every district has a name for. */
int last_name_max(struct scale scale);
/* Clause 4.3.2.3. Returns `name`. */
char *last_name(int number, char name[LAST_NAME_BYTES]);

void tpcc_load(struct terminal *terminal);
extern const struct condition tpcc_conditions[];
