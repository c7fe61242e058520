/* data.c (untrusted): finds dbgen's files, or has tpchgen-cli make them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/child.h"
#include "bench/scratch.h"
#include "bench/steps.h"
#include "bench/tpch/tpch.h"
#include "host/disk.h"

#define GENERATOR "tpchgen-cli"

enum {
    SUPPLIERS_A_UNIT = 10000,
    NOT_FOUND_STATUS = 127
};

static ss_status generate(const struct tpch_plan *plan, struct ss_error *error)
{
    char scale[32];
    FILE *output = NULL;
    int status = 0;

    snprintf(scale, sizeof scale, "%g", plan->scale);

    pid_t generator = child_fork(&output);

    if (generator == 0) {
        dup2(STDOUT_FILENO, STDERR_FILENO);
        execlp(GENERATOR, GENERATOR, "--scale-factor", scale, "--output-dir", plan->folder, NULL);
        _exit(NOT_FOUND_STATUS);
    }
    if (generator < 0)
        return disk_fail(error, "run", GENERATOR);

    char said[256] = "";

    while (fgets(said, sizeof said, output))
        said[strcspn(said, "\n")] = '\0';
    fclose(output);
    if (waitpid(generator, &status, 0) != generator)
        return disk_fail(error, "run", GENERATOR);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND_STATUS)
        return ss_fail(error, SS_HOST,
                       "tpch needs data: install " GENERATOR " from PyPI, or give --data a folder of dbgen's "
                       ".tbl files");
    return status ? ss_fail(error, SS_HOST, GENERATOR " failed: %s", said) : SS_OK;
}

/* It opens every table, so that a missing one is told at once. */
static ss_status find_scale(struct tpch_plan *plan, struct ss_error *error)
{
    unsigned long suppliers = 0;

    for (unsigned table = 0; table < TPCH_TABLES; table++) {
        char path[PATH_MAX];
        FILE *file =
            format_path(path, "%s/%s.tbl", plan->data, tpch_tables[table].name) ? fopen(path, "re") : NULL;

        if (!file)
            return ss_fail(error, SS_HOST,
                           "cannot open %.300s: %s. --data takes a folder of dbgen's .tbl files", path,
                           strerror(errno));
        for (char line[512]; table == TPCH_SUPPLIER && fgets(line, sizeof line, file);)
            suppliers += strchr(line, '|') != NULL;
        fclose(file);
    }
    plan->scale = (double)suppliers / SUPPLIERS_A_UNIT;
    return suppliers ? SS_OK : ss_fail(error, SS_SQL, "%.300s/supplier.tbl has no rows", plan->data);
}

ss_status tpch_find_data(struct tpch_plan *plan, struct ss_error *error)
{
    if (!plan->data) {
        step_begin("tpch: generating the data");
        if (generate(plan, error))
            return error->status;
        plan->data = plan->folder;
    }
    return find_scale(plan, error);
}
