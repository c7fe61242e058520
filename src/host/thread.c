#include "host/thread.h"

#include <signal.h>
#include <string.h>

/* Ctrl-C has to break the main thread's reads. Faults stay open, because the SGX runtime handles an enclave's
 * exceptions through them. */
ss_status thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                       struct ss_error *error)
{
    static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP };
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);

    int failure = pthread_create(thread, NULL, run, argument);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return ss_fail(error, SS_HOST, "cannot start a thread: %s. Check `ulimit -u`", strerror(failure));
    pthread_setname_np(*thread, name);
    return SS_OK;
}
