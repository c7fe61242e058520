#include "platform/untrusted.h"

#include <stdatomic.h>

#include "platform/backend.h"
#include "platform/ocall.h"

enum {
    HOST_PAGE_SIZE = 4096,
    ZONE_PAIRS_MAX = 512,
    SECONDS_A_DAY = 86400
};

static const int64_t last_millisecond = 253402300799999; /* of the year 9999 */

static _Atomic uint64_t ecalls, ocalls, bytes_in, bytes_out;

bool copy_in(void *to, const void *untrusted_from, size_t size)
{
    if (!is_untrusted_range(untrusted_from, size))
        return false;
    copy_across(to, untrusted_from, size);
    count_bytes(size, 0);
    /* Stops the compiler from reading the source again in place of the copy. */
    __asm__ volatile("" ::: "memory");
    return true;
}

bool copy_out(void *untrusted_to, const void *from, size_t size)
{
    if (!is_untrusted_range(untrusted_to, size))
        return false;
    copy_across(untrusted_to, from, size);
    count_bytes(0, size);
    return true;
}

uint8_t *host_map(uint64_t size)
{
    uint64_t untrusted_address = 0;

    OCALL(ocall_memory_map(size, &untrusted_address));

    uint8_t *untrusted_start = (uint8_t *)untrusted_address; /* NOLINT(performance-no-int-to-ptr) */
    if (untrusted_address % HOST_PAGE_SIZE || !is_untrusted_range(untrusted_start, size))
        return NULL;
    return untrusted_start;
}

void host_unmap(uint8_t *untrusted_start, uint64_t size)
{
    OCALL(ocall_memory_unmap((uintptr_t)untrusted_start, size));
}

int64_t host_clock(void)
{
    int64_t untrusted_now = 0;

    OCALL(ocall_clock(&untrusted_now));
    return untrusted_now < 0 || untrusted_now > last_millisecond ? 0 : untrusted_now;
}

void host_sleep(uint32_t microseconds)
{
    OCALL(ocall_sleep(microseconds));
}

int64_t host_utc_offset(int64_t time)
{
    static struct lock lock = LOCK_INITIALIZER;
    static int64_t pairs[2 * ZONE_PAIRS_MAX];
    static size_t pair_count;
    int64_t offset = 0;

    lock_acquire(&lock);
    if (!pair_count) {
        size_t untrusted_count = 0;

        OCALL(ocall_time_zone(pairs, 2 * (size_t)ZONE_PAIRS_MAX, &untrusted_count));
        pair_count = untrusted_count <= ZONE_PAIRS_MAX ? untrusted_count : 0;
    }
    for (size_t i = 0; i < pair_count && (i == 0 || pairs[2 * i] <= time); i++)
        offset = pairs[2 * i + 1];
    lock_release(&lock);
    return offset > -SECONDS_A_DAY && offset < SECONDS_A_DAY ? offset : 0;
}

void count_ecall(void)
{
    ecalls++;
}

void count_ocall(void)
{
    ocalls++;
}

void count_bytes(size_t in, size_t out)
{
    if (in)
        bytes_in += in;
    if (out)
        bytes_out += out;
}

struct transitions transitions(void)
{
    return (struct transitions){ ecalls, ocalls, bytes_in, bytes_out };
}
