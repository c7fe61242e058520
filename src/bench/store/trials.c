#include "bench/store/trials.h"

#include <inttypes.h>
#include <stdio.h>

#include "bench/file_engine.h"
#include "console/progress.h"

/* SQL that fills t(id, body) with the ids `first` to `last`. Both are SQL, and so is `body`. */
#define INSERT_ROWS(first, last, body)                                                                       \
    "WITH RECURSIVE series(id) AS (SELECT " first " UNION ALL SELECT id + 1 FROM series WHERE id < " last    \
    ")"                                                                                                      \
    "INSERT INTO t SELECT id, " body " FROM series"

/* Four rows of 1000 bytes fill a page, so a batch of them takes 1 MiB. */
#define INSERT_MIB INSERT_ROWS("?1 * 1024", "?1 * 1024 + 1023", "printf('%010d%.990c', id, 'x')")

enum {
    MIB_A_TRANSACTION = 256
};

static struct file_engine open_engine(const struct trial *trial, struct ss_error *error)
{
    return file_engine_open(trial->contender->kind == CONTENDER_NATIVE, trial->path, error);
}

static struct file_engine create_table(const struct trial *trial, struct ss_error *error)
{
    struct file_engine engine = open_engine(trial, error);

    if (trial->contender->pragmas)
        file_engine_run(&engine, trial->contender->pragmas);
    file_engine_run(&engine, "CREATE TABLE t(id INTEGER PRIMARY KEY, body TEXT)");
    return engine;
}

/* Stops the clock after the close, and answers with a checksum of what a new opening finds. */
static ss_status finish(struct trial *trial, struct file_engine *engine, double start, struct ss_error *error)
{
    if (file_engine_close(engine))
        return error->status;
    trial->seconds = seconds_now() - start;

    struct file_engine again = open_engine(trial, error);
    snprintf(trial->answer, ANSWER_MAX, "%" PRId64,
             file_engine_each(&again, "SELECT sum(id + length(body)) FROM t WHERE id >= ?1", 0, 0));
    return file_engine_close(&again);
}

ss_status run_commits(struct trial *trial, struct ss_error *error)
{
    struct file_engine engine = create_table(trial, error);
    double start = seconds_now();

    file_engine_each(&engine, "INSERT INTO t VALUES (?1, printf('%0100d', ?1))", 1, (int64_t)trial->work);
    return finish(trial, &engine, start, error);
}

ss_status run_vacuum(struct trial *trial, struct ss_error *error)
{
    struct file_engine engine = create_table(trial, error);

    file_engine_each(&engine,
                     INSERT_ROWS("1", "?1", "printf('%07d%.*c', id * 7919 % 1000003, id % 200, 'x')"),
                     (int64_t)trial->work, (int64_t)trial->work);
    file_engine_run(&engine, "CREATE INDEX by_body ON t(body); DELETE FROM t WHERE id % 3 = 0");

    double start = seconds_now();
    file_engine_run(&engine, "VACUUM");
    return finish(trial, &engine, start, error);
}

ss_status load_rows(struct trial *trial, struct ss_error *error)
{
    struct file_engine engine = create_table(trial, error);
    int64_t total = (int64_t)(trial->data_bytes / MIB);

    for (int64_t done = 0, next = 0; done < total && !engine.status; done = next) {
        next = total - done > MIB_A_TRANSACTION ? done + MIB_A_TRANSACTION : total;
        progress_show("loading: %" PRId64 " of %" PRId64 " MiB ", done, total);
        file_engine_run(&engine, "BEGIN");
        file_engine_each(&engine, INSERT_MIB, done, next - 1);
        file_engine_run(&engine, "COMMIT");
    }
    return file_engine_close(&engine);
}

/* The rows are spread over the whole file. Each one that holds its own id counts towards the answer. */
ss_status run_opens(struct trial *trial, struct ss_error *error)
{
    uint64_t rows = trial->data_bytes / MIB * ROWS_A_MIB;
    int64_t found = 0;
    double start = seconds_now();

    for (uint64_t i = 0; i < trial->work; i++) {
        struct file_engine engine = open_engine(trial, error);
        int64_t id = (int64_t)(i * rows / trial->work);

        found += file_engine_each(&engine, "SELECT CAST(body AS INTEGER) = id FROM t WHERE id = ?1", id, id);
        if (file_engine_close(&engine))
            return error->status;
    }
    trial->seconds = seconds_now() - start;
    snprintf(trial->answer, ANSWER_MAX, "%" PRId64, found);
    return SS_OK;
}

ss_status run_scans(struct trial *trial, struct ss_error *error)
{
    struct file_engine engine = open_engine(trial, error);
    char set_cache[64];
    int64_t found = 0;

    if (engine.native)
        snprintf(set_cache, sizeof set_cache, "PRAGMA cache_size = -%" PRIu64,
                 cache_bytes_with(trial->warm_size) / KIB);
    else
        snprintf(set_cache, sizeof set_cache, "PRAGMA vme_warm_size = %" PRIu64, trial->warm_size);
    file_engine_run(&engine, set_cache);
    trial->seconds = 0;
    for (uint64_t rows = 0; rows < trial->work; rows += trial->data_bytes / MIB * ROWS_A_MIB) {
        file_engine_run(&engine, engine.native ? "PRAGMA shrink_memory" : "PRAGMA vme_purge");

        double start = seconds_now();

        found +=
            file_engine_each(&engine, "SELECT sum(CAST(body AS INTEGER) = id) FROM t WHERE id >= ?1", 0, 0);
        trial->seconds += seconds_now() - start;
    }
    if (!engine.native) /* at the last row of one more scan, which still has all its memory */
        trial->trusted_bytes = (uint64_t)file_engine_each(
            &engine,
            "SELECT (SELECT sum(value + 0 * id) FROM sqlshield_stats WHERE name IN ('code_bytes', "
            "'heap_bytes', "
            "'warm_footprint_bytes')) FROM t WHERE id >= ?1 AND +id = (SELECT max(id) FROM t)",
            0, 0);
    snprintf(trial->answer, ANSWER_MAX, "%" PRId64, found);
    return file_engine_close(&engine);
}

static ss_status speedtest1_in_image(struct trial *trial, struct ss_error *error)
{
    struct engine engine;
    double start = seconds_now();
    ss_status status = engine_create_file(&engine, trial->path, trial->warm_size, error);

    if (!status && !(status = engine_step(&engine, STEP_SPEEDTEST1, trial->work, error))) {
        snprintf(trial->answer, ANSWER_MAX, "%s", engine.answer);
        status = engine_close_file(&engine, error);
    }
    trial->seconds = seconds_now() - start;
    engine_close(&engine);
    return status;
}

ss_status run_speedtest1(struct trial *trial, struct ss_error *error)
{
    struct speedtest1_job job = { trial->path, trial->work, cache_bytes_with(trial->warm_size) };
    struct answer answer = { trial->answer, ANSWER_MAX };

    if (trial->contender->kind == CONTENDER_SQLSHIELD)
        return speedtest1_in_image(trial, error);
    if (trial->contender->kind == CONTENDER_SQLCIPHER)
        return sqlcipher_speedtest1(trial->sqlcipher, &job, &trial->seconds, answer, error);
    return plain_speedtest1(&job, "", &trial->seconds, answer)
               ? ss_fail(error, SS_SQL, "native failed: %s", trial->answer)
               : SS_OK;
}
