#include "host/failure.h"

struct ss_error *last_failure(void)
{
    static _Thread_local struct ss_error failure;

    return &failure;
}
