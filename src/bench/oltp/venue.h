/* venue.h (untrusted): where a trial's database is: a new file, perhaps behind a server, or a schema of
 * PostgreSQL's. */
#pragma once

#include <limits.h>

#include "bench/oltp/oltp.h"
#include "bench/server/station.h"

struct venue {
    struct oltp_trial *trial;
    char folder[PATH_MAX], path[PATH_MAX];
    struct station station;
    bool has_schema;
};

/* While there is no other thread. Leave it after a failure too. */
ss_status venue_enter(struct venue *venue, struct oltp_trial *trial, struct ss_error *error);
ss_status venue_connect(struct venue *venue, struct port **port, struct ss_error *error);
/* After its ports. Removes the database. */
void venue_leave(struct venue *venue);
