/* backend_software.c (trusted): the back end without SGX, in which nothing protects this code's memory. */
#include "platform/backend.h"

#include <limits.h>
#include <string.h>

#include <openssl/rand.h>

struct enclave_facts enclave_facts(void)
{
    return (struct enclave_facts){ .backend = "software" };
}

void lock_init(struct lock *lock, bool recursive)
{
    static const pthread_mutex_t recursive_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

    *lock = (struct lock)LOCK_INITIALIZER;
    if (recursive)
        lock->mutex = recursive_mutex;
}

void lock_acquire(struct lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void lock_release(struct lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

bool is_untrusted_range(const void *untrusted_start, size_t size)
{
    uintptr_t start = (uintptr_t)untrusted_start;

    return start && start < USER_SPACE_END && size <= USER_SPACE_END - start;
}

void copy_across(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

bool random_bytes(void *bytes, size_t size)
{
    return size <= INT_MAX && RAND_priv_bytes(bytes, (int)size) == 1;
}

bool seal_to_platform(const void *plain, uint32_t size, void *sealed)
{
    (void)plain, (void)size, (void)sealed;
    return false;
}

bool unseal_from_platform(const void *sealed, uint32_t size, void *plain)
{
    (void)sealed, (void)size, (void)plain;
    return false;
}

bool report_create(const uint8_t *target_info, const uint8_t data[REPORT_DATA_BYTES],
                   uint8_t report[REPORT_BYTES])
{
    (void)target_info, (void)data, (void)report;
    return false;
}

bool report_verify(const uint8_t report[REPORT_BYTES], uint8_t measurement[MEASUREMENT_BYTES])
{
    (void)report, (void)measurement;
    return false;
}
