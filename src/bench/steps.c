#include "bench/steps.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "console/progress.h"

static bool as_lines;
static unsigned done, expected;

void steps_print_as_lines(void)
{
    as_lines = true;
}

void steps_expect(unsigned count)
{
    expected += count;
}

void step_begin(const char *format, ...)
{
    char description[128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
    if (as_lines)
        fprintf(stderr, STEP_PREFIX "%u %u %s\n", done, expected, description);
    else
        progress_show("%u%% %s ", 100 * done / expected, description);
    done++;
}
