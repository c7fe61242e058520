/* ocalls.c (untrusted): the host's side of edl/host.edl, for memory and time. Each ocall_*.c has another
 * part, so that a test can link a fake in its place. */
#include <errno.h>
#include <sys/mman.h>
#include <time.h>

#include "sqlshield_u.h"

void ocall_memory_map(uint64_t size, uint64_t *address)
{
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    *address = start == MAP_FAILED ? 0 : (uintptr_t)start;
    if (*address)
        madvise(start, size, MADV_HUGEPAGE);
}

void ocall_memory_unmap(uint64_t address, uint64_t size)
{
    munmap((void *)address, size); /* NOLINT(performance-no-int-to-ptr) */
}

void ocall_clock(int64_t *now)
{
    struct timespec time = { 0 };

    clock_gettime(CLOCK_REALTIME, &time);
    *now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void ocall_sleep(uint32_t microseconds)
{
    struct timespec left = { .tv_sec = microseconds / 1000000, .tv_nsec = microseconds % 1000000 * 1000L };

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static int64_t utc_offset_at(time_t time)
{
    struct tm local = { 0 };

    localtime_r(&time, &local);
    return local.tm_gmtoff;
}

/* The first second after `before`, and no later than `after`, whose offset is not that of `before`. */
static time_t change_between(time_t before, time_t after)
{
    int64_t offset = utc_offset_at(before);

    while (after - before > 1) {
        time_t middle = before + (after - before) / 2;

        *(utc_offset_at(middle) == offset ? &before : &after) = middle;
    }
    return after;
}

/* The C library does not list a zone's changes, so this looks at each day that SQLite may ask about. */
void ocall_time_zone(int64_t *pairs, size_t capacity, size_t *pair_count)
{
    const time_t day = 86400, last = INT32_MAX;
    size_t used = 0;

    tzset();
    for (time_t time = 0; time <= last && used + 2 <= capacity; time += day) {
        int64_t offset = utc_offset_at(time);

        if (!used || offset != pairs[used - 1]) {
            pairs[used] = used ? change_between(time - day, time) : time;
            pairs[used + 1] = offset;
            used += 2;
        }
    }
    *pair_count = used / 2;
}
