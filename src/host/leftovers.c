#include "host/leftovers.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"

static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP };

/* The handler takes no lock, so a slot has its path before it has its owner. A forked child owns none. */
static struct {
    _Atomic pid_t owner;
    char path[PATH_MAX];
} slots[32];
static size_t slots_in_use;
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

void leftover_remove(const char *path)
{
    char log[PATH_MAX + sizeof LOG_SUFFIX];
    size_t length = strnlen(path, PATH_MAX);

    memcpy(log, path, length);
    memcpy(log + length, LOG_SUFFIX, sizeof LOG_SUFFIX);
    unlink(log);
    unlink(path);
}

static void remove_all_and_end(int signal_number)
{
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (slots[i].owner == getpid())
            leftover_remove(slots[i].path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void exchange_handlers(sighandler_t from, sighandler_t to)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction current, next = { .sa_handler = to };

        if (sigaction(fatal_signals[i], NULL, &current) == 0 && current.sa_handler == from)
            sigaction(fatal_signals[i], &next, NULL);
    }
}

void leftover_watch(const char *path)
{
    pthread_mutex_lock(&slots_lock);
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        if (!slots[i].owner) {
            format_path(slots[i].path, "%s", path);
            slots[i].owner = getpid();
            slots_in_use++;
            break;
        }
    }
    exchange_handlers(SIG_DFL, remove_all_and_end);
    pthread_mutex_unlock(&slots_lock);
}

void leftover_forget(const char *path)
{
    pthread_mutex_lock(&slots_lock);
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        if (slots[i].owner && strcmp(slots[i].path, path) == 0) {
            slots[i].owner = 0;
            slots_in_use--;
        }
    }
    if (!slots_in_use)
        exchange_handlers(remove_all_and_end, SIG_DFL);
    pthread_mutex_unlock(&slots_lock);
}
