#include "bench/plain_speedtest1.h"

#include <stdio.h>

#include "bench/baseline_file.h"
#include "bench/timing.h"

ss_status plain_speedtest1(const struct speedtest1_job *job, const char *pragmas, double *seconds,
                           struct answer answer)
{

    sqlite3 *db = NULL;
    ss_status status = SS_SQL;
    double start = seconds_now();

    if (baseline_file_open(job->path, pragmas, job->cache_bytes, &db))
        snprintf(answer.text, answer.capacity, "%s", sqlite3_errmsg(db));
    else
        status = speedtest1_run_on(db, job->size, answer);
    sqlite3_close(db);
    *seconds = seconds_now() - start;
    return status;
}
