/* exit_status.h: how a result becomes the program's exit status. */
#pragma once

#include "common/status.h"

enum {
    EXIT_ERROR = 1,
    EXIT_USAGE = 2,
    EXIT_VIOLATION = 3,
    EXIT_REFUSED = 4,
};

static inline int exit_status_of(ss_status status)
{
    if (status == SS_VIOLATION)
        return EXIT_VIOLATION;
    if (status == SS_REFUSED)
        return EXIT_REFUSED;
    return status == SS_OK ? 0 : EXIT_ERROR;
}
