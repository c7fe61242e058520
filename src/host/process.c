#include "host/process.h"

#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "host/disk.h"

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* A handler, because programs that this one starts would inherit SIG_IGN. */
static void survive_the_file_size_limit(void)
{
    const struct sigaction action = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };

    sigaction(SIGXFSZ, &action, NULL);
}

/* Both, because a core handler that is a pipe ignores the limit, and suid_dumpable overrides the flag. */
static void forbid_core_dumps(void)
{
    const struct rlimit none = { 0, 0 };

    setrlimit(RLIMIT_CORE, &none);
    prctl(PR_SET_DUMPABLE, 0);
}

void host_harden_process(void)
{
    forbid_core_dumps();
    survive_the_file_size_limit();
}

ss_status catch_stop_signals(int *descriptor, struct ss_error *error)
{
    struct sigaction hang_up;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    if ((*descriptor = signalfd(-1, &signals, SFD_CLOEXEC)) < 0)
        return disk_fail(error, "wait for", "signals");
    return SS_OK;
}
