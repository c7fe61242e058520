#include "bench/workload/workload.h"

#include <stdio.h>

static int keep_first_value(void *context, int count, char **values, char **names)
{
    const struct answer *answer = context;

    (void)count, (void)names;
    snprintf(answer->text, answer->capacity, "%s", values[0]);
    return SQLITE_OK;
}

ss_status workload_run(sqlite3 *db, enum workload_step step, uint64_t size, struct answer answer)
{
    int code = SQLITE_OK;

    if (step == STEP_SPEEDTEST1)
        return speedtest1_run_on(db, size, answer);
    if (step >= STEP_OLTP_LOAD && step <= STEP_OLTP_END)
        return oltp_step(db, step, size, answer);
    if (step == STEP_MICRO_LOAD)
        return micro_load(db, size, answer);
    if (step == STEP_SPEEDTEST1_LINE)
        speedtest1_line(size, answer);
    else if (step == STEP_BUFFER_ALLOCATE)
        code = buffer_allocate(db, size);
    else if (step == STEP_BUFFER_FILL)
        code = buffer_fill(db, answer);
    else if (step == STEP_MICRO_SELECT)
        code = micro_select(db, answer);
    else if (step == STEP_COUNT_BYTES)
        code = sqlite3_exec(db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                            keep_first_value, &answer, NULL);
    if (code)
        snprintf(answer.text, answer.capacity, "%s", sqlite3_errstr(code));
    return code ? SS_SQL : SS_OK;
}

int workload_open_unpaged(sqlite3 **db)
{
    int code = sqlite3_open(":memory:", db);

    return code ? code : sqlite3_exec(*db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
}
