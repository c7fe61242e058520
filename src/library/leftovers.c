/* leftovers.c (untrusted): host/leftovers.h for a library, which leaves its program's signals alone. */
#include "host/leftovers.h"

#include <unistd.h>

void leftover_watch(const char *path)
{
    (void)path;
}

void leftover_forget(const char *path)
{
    (void)path;
}

void leftover_remove(const char *path)
{
    unlink(path);
}
