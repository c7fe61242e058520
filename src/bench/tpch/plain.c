/* plain.c (untrusted): TPC-H on a file, through whichever SQLite the program is linked with. */
#include "bench/baseline_file.h"
#include "bench/timing.h"
#include "bench/tpch/runner.h"

static ss_status obey_on(void *db, struct tpch_order order, struct answer answer)
{
    return tpch_obey_on(db, order, answer);
}

ss_status plain_tpch(const struct tpch_job *job, const char *pragmas, struct tpch_pass *pass,
                     struct ss_error *error)
{
    sqlite3 *db = NULL;
    ss_status status = baseline_file_open(job->path, pragmas, job->cache_bytes, &db)
                           ? ss_fail(error, SS_SQL, "%s", sqlite3_errmsg(db))
                           : tpch_visit((struct tpch_runner){ obey_on, db, seconds_now }, job, pass, error);

    sqlite3_close(db);
    return status;
}
