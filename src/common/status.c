#include "common/status.h"

#include <stdarg.h>
#include <stdio.h>

ss_status ss_fail(struct ss_error *error, ss_status status, const char *format, ...)
{
    va_list arguments;

    error->status = status;
    error->sqlite_code = 0;
    error->offset = -1;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}
