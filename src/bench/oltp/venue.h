/* venue.h (untrusted): where a trial's database is: a new file, perhaps behind a server, or a schema of
 * PostgreSQL's. */
#pragma once

#include <limits.h>

#include "bench/oltp/oltp.h"
#include "bench/server/station.h"

struct venue_plan {
    unsigned engine; /* or OLTP_POSTGRES */
    uint64_t warm_size;
    const char *folder;
    const char *transport; /* one of oltp_transports */
    const char *rdma_address;
    bool is_durable;
};

struct venue {
    struct venue_plan plan;
    char folder[PATH_MAX], path[PATH_MAX];
    struct station station;
    bool has_schema;
    char postgres_version[16];
};

/* Refuses rdma without an address, and an address without rdma. */
ss_status venue_check_address(const char *transport, const char *rdma_address, struct ss_error *error);

/* While there is no other thread. Leave it after a failure too. */
ss_status venue_enter(struct venue *venue, const struct venue_plan *plan, struct ss_error *error);
ss_status venue_connect(struct venue *venue, struct port **port, struct ss_error *error);
/* After its ports. Removes the database. */
void venue_leave(struct venue *venue);

/* Folds the log into native's file, and returns the size of that. */
uint64_t settle_native_file(struct port *port);
