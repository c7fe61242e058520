/* backend_software.c (trusted): the back end without SGX, in which nothing protects this code's memory. */
#include "platform/backend.h"

const char backend_id[] = "software";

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
    const uintptr_t user_space_end = (uintptr_t)1 << 47;
    uintptr_t start = (uintptr_t)untrusted_start;

    return start && start < user_space_end && size <= user_space_end - start;
}
