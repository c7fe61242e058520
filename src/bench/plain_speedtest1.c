#include "bench/plain_speedtest1.h"

#include <inttypes.h>
#include <stdio.h>

#include "bench/timing.h"
#include "common/settings.h"

ss_status plain_speedtest1(const struct speedtest1_job *job, const char *pragmas, double *seconds,
                           struct answer answer)
{
    char set_cache[64];
    sqlite3 *db = NULL;
    ss_status status = SS_SQL;
    double start = seconds_now();

    snprintf(set_cache, sizeof set_cache, "PRAGMA cache_size = -%" PRIu64, job->cache_bytes / KIB);
    if (sqlite3_open(job->path, &db) || sqlite3_exec(db, pragmas, NULL, NULL, NULL) ||
        sqlite3_exec(db, set_cache, NULL, NULL, NULL))
        snprintf(answer.text, answer.capacity, "%s", sqlite3_errmsg(db));
    else
        status = speedtest1_run_on(db, job->size, answer);
    sqlite3_close(db);
    *seconds = seconds_now() - start;
    return status;
}
