#include "bench/memory/breakdown.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AFTER_NUMBER " - "

/* Of a line such as " 200 - VACUUM.........    0.012s". */
static bool read_test(const char *line, struct numbered_test *test, double *seconds)
{
    char *name = NULL;
    unsigned long number = strtoul(line, &name, 10);
    const char *time = strrchr(line, ' '), *end = time;

    if (strncmp(name, AFTER_NUMBER, strlen(AFTER_NUMBER)) != 0 || !time)
        return false;
    name += strlen(AFTER_NUMBER);
    while (end > name && (end[-1] == ' ' || end[-1] == '.'))
        end--;
    test->number = (unsigned)number;
    snprintf(test->name, sizeof test->name, "%.*s", (int)(end - name), name);
    *seconds = strtod(time, NULL);
    return true;
}

ss_status breakdown_collect(struct breakdown *breakdown, struct engine *engine, unsigned round,
                            struct ss_error *error)
{
    breakdown->count = 0;
    for (size_t line = 0; line < SPEEDTEST1_LINES_MAX; line++) {
        struct numbered_test *test = &breakdown->tests[breakdown->count];

        if (engine_step(engine, STEP_SPEEDTEST1_LINE, line, error))
            return error->status;
        breakdown->count += read_test(engine->answer, test, &test->seconds[engine->id][round]);
    }
    return SS_OK;
}

double numbered_test_ratio(const struct numbered_test *test, unsigned engine, unsigned rounds)
{
    const double *native = test->seconds[ENGINE_NATIVE];

    return spread_of(native, rounds).fastest > 0 ? median_ratio(test->seconds[engine], native, rounds) : NAN;
}
