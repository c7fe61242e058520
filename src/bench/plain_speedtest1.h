/* plain_speedtest1.h (untrusted): speedtest1 on a file, through whichever SQLite the program is linked with:
 * the host's own for `native`, or SQLCipher in src/bench/peer/sqlcipher.c. */
#pragma once

#include "bench/workload/workload.h"

struct speedtest1_job {
    const char *path; /* of a file that is missing or empty */
    uint64_t size;
    uint64_t cache_bytes;
};

/* `pragmas` run first. The time covers everything from the opening to the close. */
ss_status plain_speedtest1(const struct speedtest1_job *job, const char *pragmas, double *seconds,
                           struct answer answer);
