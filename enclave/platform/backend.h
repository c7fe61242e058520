/* backend.h (trusted): all that differs between the software back end and SGX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef SQLSHIELD_SGX
#include <sgx_thread.h>
#define LOCK_INITIALIZER                                                                                     \
    {                                                                                                        \
        SGX_THREAD_MUTEX_INITIALIZER                                                                         \
    }
struct lock {
    sgx_thread_mutex_t mutex;
};
#else
#include <pthread.h>
#define LOCK_INITIALIZER                                                                                     \
    {                                                                                                        \
        PTHREAD_MUTEX_INITIALIZER                                                                            \
    }
struct lock {
    pthread_mutex_t mutex;
};
#endif

/* A lock holds no resource, so nothing destroys it. */
void lock_init(struct lock *lock, bool recursive);
void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* True if the range is not null, does not wrap, and lies wholly in the host's memory. */
bool is_untrusted_range(const void *untrusted_start, size_t size);

/* "software", "simulation" or "sgx". */
extern const char backend_id[];
