/* server.h (untrusted): the server suite. Clients make point selects of each contender in turn. */
#pragma once

#include <stdbool.h>

#include "bench/output/report.h"

enum {
    CROWDS_MAX = 8
};

enum server_contender {
    NATIVE_TCP,
    SQLSHIELD_TCP,
    ECALL_TCP,
    POSTGRES_TCP,
    NATIVE_SHM,
    SQLSHIELD_SHM,
    SERVER_CONTENDERS
};

struct server_plan {
    bool quick, has_postgres;
    unsigned repeats;
    const char *transport;           /* one of server_transports, or NULL for all */
    unsigned crowds[CROWDS_MAX + 1]; /* numbers of clients; 0 ends the list */
};

struct server_standing {
    double per_second[REPEATS_MAX];
    uint64_t requests, transitions; /* of all rounds */
    double seconds;
};

struct server_outcome {
    unsigned rows;
    char postgres_version[16];
    double idle_share; /* of a core, with the largest crowd connected */
    struct server_standing standings[CROWDS_MAX][SERVER_CONTENDERS];
};

/* In the order of enum link_kind; it ends with NULL. */
extern const char *const server_transports[];

/* A list such as 1,4,64. */
ss_status server_choose_crowds(struct server_plan *plan, char *list, struct ss_error *error);
/* Works in a temporary folder inside `folder`, as scratch_enter describes. */
ss_status server_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error);
