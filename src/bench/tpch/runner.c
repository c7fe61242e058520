#include "bench/tpch/runner.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 128 << 10,
    LINE_BYTES_MAX = 1024
};

static ss_status obey(struct tpch_runner runner, enum tpch_step step, struct ss_error *error)
{
    char answer[ANSWER_MAX];
    ss_status status = runner.obey(runner.context, (struct tpch_order){ step, 0, "" },
                                   (struct answer){ answer, ANSWER_MAX });

    return status ? ss_fail(error, status, "%s", answer) : SS_OK;
}

/* Whole lines. The last of a chunk ends within LINE_BYTES_MAX, or is cut there and so is no row. */
static bool read_chunk(FILE *file, char *chunk)
{
    size_t size = fread(chunk, 1, CHUNK_BYTES, file);

    chunk[size] = '\0';
    return size == CHUNK_BYTES ? fgets(chunk + size, LINE_BYTES_MAX, file) || !ferror(file) : size > 0;
}

static ss_status load_table(struct tpch_runner runner, unsigned table, const char *path, FILE *file,
                            struct ss_error *error)
{
    static char chunk[CHUNK_BYTES + LINE_BYTES_MAX];
    char answer[ANSWER_MAX], *why = NULL;
    unsigned long line = 1;

    while (read_chunk(file, chunk)) {
        ss_status status = runner.obey(runner.context, (struct tpch_order){ TPCH_INSERT, table, chunk },
                                       (struct answer){ answer, ANSWER_MAX });

        if (status == SS_INVALID) {
            line += strtoul(answer, &why, 10);
            return ss_fail(error, SS_SQL, "line %lu of %.300s%s", line, path, why);
        }
        if (status)
            return ss_fail(error, status, "cannot load %.300s: %s", path, answer);
        for (const char *end = chunk; (end = strchr(end, '\n')); end++)
            line++;
    }
    return ferror(file) ? ss_fail(error, SS_HOST, "cannot read %.300s: %s", path, strerror(errno)) : SS_OK;
}

ss_status tpch_load(struct tpch_runner runner, const char *data, struct ss_error *error)
{
    ss_status status = obey(runner, TPCH_CREATE, error);

    for (unsigned table = 0; table < TPCH_TABLES && !status; table++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%s.tbl", data, tpch_tables[table].name);

        FILE *file = fopen(path, "re");

        if (!file)
            return ss_fail(error, SS_HOST, "cannot open %.300s: %s", path, strerror(errno));
        status = load_table(runner, table, path, file, error);
        fclose(file);
    }
    return status ? status : obey(runner, TPCH_INDEX, error);
}

ss_status tpch_run_queries(struct tpch_runner runner, struct tpch_pass *pass, struct ss_error *error)
{
    for (unsigned query = 0; query < TPCH_QUERIES; query++) {
        double start = runner.now();
        ss_status status = runner.obey(runner.context, (struct tpch_order){ TPCH_QUERY, query, "" },
                                       (struct answer){ pass->answers[query], ANSWER_MAX });

        pass->seconds[query] = runner.now() - start;
        if (status)
            return ss_fail(error, status, "query %u: %s", query + 1, pass->answers[query]);
    }
    return SS_OK;
}

ss_status tpch_visit(struct tpch_runner runner, const struct tpch_job *job, struct tpch_pass *pass,
                     struct ss_error *error)
{
    return pass ? tpch_run_queries(runner, pass, error) : tpch_load(runner, job->data, error);
}
