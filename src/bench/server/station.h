/* station.h (untrusted): a server that a benchmark runs, in a process of its own. Start them all
 * before any thread exists. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "hub/hub.h"

#define STATION_TCP "tcp://127.0.0.1:0"
#define STATION_SHM "shm://" /* it gets a name */

enum {
    STATION_URLS_MAX = 2,
    STATION_FLAGS_MAX = 3
};

/* NULL may end either list early. */
struct station_plan {
    const char *path; /* of a new database */
    bool is_native;
    const char *urls[STATION_URLS_MAX];
    const char *flags[STATION_FLAGS_MAX]; /* for `sqlshield serve` */
    bool is_keeper;                       /* `sqlshield keeper serve`, for which the path is only a name */
    struct hub_engine *(*wrap_engine)(struct hub_engine *engine); /* as in struct serve_settings */
    bool is_proxy; /* `sqlshield proxy`, for which it is a server's URL */
};

struct station {
    pid_t process;
    FILE *output;
    struct url_text urls[STATION_URLS_MAX];
};

/* For a plan: of tcp, of shm, or of rdma if that has an address. */
struct url_text station_url(const char *transport, const char *rdma_address);

ss_status station_start(struct station *station, const struct station_plan *plan, struct ss_error *error);
/* The processor time that it has used. */
double station_seconds(const struct station *station);
/* Also for one that is all zeroes. */
void station_stop(struct station *station);
