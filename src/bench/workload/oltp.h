/* oltp.h: the transactional workloads, which reach their database through a port. Each function leaves its
 * failure in the port. */
#pragma once

#include "bench/workload/dice.h"
#include "bench/workload/port.h"

enum oltp_id {
    OLTP_TPCC,
    OLTP_TATP,
    OLTP_COUNT
};

struct scale {
    int units;     /* warehouses, or subscribers */
    bool is_small; /* TPC-C's tables have a twentieth of their rows */
};

/* One client. */
struct terminal {
    struct port *port;
    struct scale scale;
    int number; /* from 0 */
    struct dice dice;
    uint64_t digest; /* of what it has read */
    unsigned rows_loaded;
    unsigned entries; /* that its commits have added to the workload's tally */
};

enum {
    /* Of TPC-C. */
    KIND_NEW_ORDER = 0
};

struct condition {
    const char *text;
    const char *offenders; /* a query that counts them */
};

struct transaction {
    int percent;
    void (*run)(struct terminal *terminal);
};

struct oltp {
    void (*load)(struct terminal *terminal);
    const struct transaction *mix;      /* its shares add up to 100 */
    const struct condition *conditions; /* ends with one that has no text */
    const char *state;                  /* a query whose numbers sum the data up */
    const char *tally;                  /* NULL, or a query that counts what transactions have entered */
    const char *vacuum;                 /* for PostgreSQL */
};

extern const struct oltp tpcc, tatp;
extern const struct oltp *const oltps[OLTP_COUNT];

struct terminal terminal_on(struct port *port, struct scale scale, int number);
/* Adds a result that has come to the digest. */
void terminal_note(struct terminal *terminal, const struct found *found);
/* For loaders, after each row: syncs now and then. False after a failure. */
bool terminal_pace(struct terminal *terminal);
/* Runs one transaction of the mix, and returns its place there. */
int oltp_transact(const struct oltp *oltp, struct terminal *terminal);
/* Fails the port unless every condition holds, and adds the state to the digest. */
void oltp_check(const struct oltp *oltp, struct terminal *terminal);
