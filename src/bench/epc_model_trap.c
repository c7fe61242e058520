#include "bench/epc_model_trap.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "bench/epc_model_cipher.h"
#include "bench/epc_model_pager.h"
#include "bench/timing.h"
#include "link/clock.h"

/* docs/epc-model.md gives the sources of the first two. */
enum {
    TRANSITION_CYCLES = 13100,
    CYCLES_A_MICROSECOND = 3400,
    TRANSITION_TIME = TRANSITION_CYCLES * MICROSECOND / CYCLES_A_MICROSECOND,
    SIGNALS_A_CALIBRATION = 1024,
    PROBES = 15,
};

static struct sigaction previous;
static pthread_t owner;
static _Alignas(EPC_PAGE_BYTES) uint8_t probe_page[EPC_PAGE_BYTES];

/* Times are in nanoseconds. */
static volatile uint64_t faults, charged_time, host_time, probe_handler_time;

/* A handler cannot time its own delivery and return, so they are timed around faults made for the purpose. */
static uint64_t time_delivery(void)
{
    double times[PROBES];

    for (size_t i = 0; i < PROBES; i++) {
        epc_protect(probe_page, sizeof probe_page, PROT_NONE);

        uint64_t start = clock_now();
        (void)*(volatile uint8_t *)probe_page;
        uint64_t time = clock_now() - start;
        times[i] = (double)(time - probe_handler_time);
    }
    return (uint64_t)spread_of(times, PROBES).median;
}

/* A fault happens again once the handler returns. A signal that was sent has to be sent again. */
static void pass_on(const siginfo_t *signal)
{
    sigaction(SIGSEGV, &previous, NULL);
    if (signal->si_code <= 0)
        raise(SIGSEGV);
}

static void account(enum epc_touch touch, uint64_t cipher_time, uint64_t start)
{
    static uint64_t signals, delivery_time;

    if (!pthread_equal(pthread_self(), owner))
        epc_give_up("sqlshield: the EPC model is for benchmarks of one thread\n");
    if (touch == EPC_TOUCH_FAULT) {
        faults++;
        charged_time += cipher_time + TRANSITION_TIME;
    }
    /* Again and again, since it changes with the machine's load. */
    if (signals++ % SIGNALS_A_CALIBRATION == 0)
        delivery_time = time_delivery();
    host_time += clock_now() - start + delivery_time;
}

static void on_fault(int number, siginfo_t *signal, void *context)
{
    uint64_t start = clock_now(), cipher_time = 0;
    const void *address = signal->si_code == SEGV_ACCERR ? signal->si_addr : NULL;
    int saved_errno = errno;

    (void)number, (void)context;
    if (address == probe_page) {
        epc_protect(probe_page, sizeof probe_page, PROT_READ | PROT_WRITE);
        probe_handler_time = clock_now() - start;
        return;
    }

    enum epc_touch touch = epc_pager_touch(address, &cipher_time);
    if (touch == EPC_TOUCH_STRAY)
        pass_on(signal);
    else
        account(touch, cipher_time, start);
    errno = saved_errno;
}

void epc_trap_install(void)
{
    /* The probes fault inside the handler. */
    struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK };
    struct sigaction before;
    sigset_t only_faults;

    owner = pthread_self();
    sigaction(SIGSEGV, &action, &before);
    if (before.sa_sigaction != on_fault)
        previous = before;
    sigemptyset(&only_faults);
    sigaddset(&only_faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &only_faults, NULL);
}

uint64_t epc_trap_faults(void)
{
    return faults;
}

double epc_trap_correction_seconds(void)
{
    return ((double)charged_time - (double)host_time) / SECOND;
}
