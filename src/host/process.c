#include "host/process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

/* Both, because a core handler that is a pipe ignores the limit, and suid_dumpable overrides the flag. */
void host_harden_process(void)
{
    const struct rlimit none = { 0, 0 };

    setrlimit(RLIMIT_CORE, &none);
    prctl(PR_SET_DUMPABLE, 0);
}
