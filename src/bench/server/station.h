/* station.h (untrusted): a server that a benchmark runs on loopback, in a process of its own. Start them all
 * before any thread exists. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "link/url.h"

enum station_kind {
    STATION_NATIVE,
    STATION_SQLSHIELD,
    STATION_ECALL,
    STATION_COUNT
};

struct station {
    pid_t process;
    FILE *output;
    struct url_text urls[LINK_SHM + 1];
};

/* Its database is a new file in the folder. */
ss_status station_start(struct station *station, enum station_kind kind, const char *folder,
                        struct ss_error *error);
/* The processor time that it has used. */
double station_seconds(const struct station *station);
/* Also for one that is all zeroes. */
void station_stop(struct station *station);
