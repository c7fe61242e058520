/* preloaded_heap.c: for LD_PRELOAD, a malloc that runs out on order.
 *
 * SCARCE_FROM and SCARCE_TO number the first and the last allocation that fail, from 1. SCARCE_CENSUS names a
 * file that gets a u64 for each allocation, which is the same for those that have the same callers.
 * OpenSSL's allocations count only with SCARCE_OPENSSL, since it does not survive all failures as it starts.
 */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <openssl/crypto.h>

enum {
    FRAMES = 6
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static _Atomic uint64_t so_far;
static uint64_t first, last;
static int census = -1;
static bool has_started;

static void note_callers(void)
{
    void *frames[FRAMES];
    uint64_t digest = 0;

    for (int count = backtrace(frames, FRAMES); count--;)
        digest = digest * 0x100000001b3 + (uintptr_t)frames[count];
    if (write(census, &digest, sizeof digest) < 0)
        abort();
}

static bool runs_out(void)
{
    if (!has_started)
        return false;
    if (census >= 0)
        note_callers();

    uint64_t number = ++so_far;
    if (number < first || number > last)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return runs_out() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return runs_out() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return size && runs_out() ? NULL : __libc_realloc(ptr, size);
}

static void *openssl_realloc(void *block, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return __libc_realloc(block, size);
}

static void *openssl_malloc(size_t size, const char *file, int line)
{
    return openssl_realloc(NULL, size, file, line);
}

static uint64_t number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtoull(text, NULL, 10) : 0;
}

/* The first backtrace allocates. The first lookup of an account does too, and glibc 2.36 crashes if that
 * fails. */
__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("SCARCE_CENSUS");
    void *frame = NULL;

    if (!getenv("SCARCE_OPENSSL"))
        CRYPTO_set_mem_functions(openssl_malloc, openssl_realloc, NULL);
    if (path && backtrace(&frame, 1))
        census = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    getpwuid(geteuid());
    first = number_in("SCARCE_FROM");
    last = number_in("SCARCE_TO");
    has_started = true;
}
