#include "support/fake_host.h"

#include <pthread.h>
#include <string.h>

#include "sqlshield_u.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr) */
#define WRAPS(call) __typeof__(call) __real_##call, __wrap_##call
WRAPS(ocall_memory_map);
WRAPS(ocall_memory_unmap);
WRAPS(ocall_clock);
WRAPS(ocall_time_zone);

struct fake_host fake_host;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void __wrap_ocall_memory_map(uint64_t size, uint64_t *address)
{
    pthread_mutex_lock(&mutex);
    *address = 0;
    if (fake_host.on_map) {
        fake_host.on_map(address);
    } else if (fake_host.mapping_count <
               (fake_host.mappings_allowed ? fake_host.mappings_allowed : FAKE_MAPPINGS_MAX)) {
        __real_ocall_memory_map(size, address);
        fake_host.mappings[fake_host.mapping_count].start = (uint8_t *)*address;
        fake_host.mappings[fake_host.mapping_count++].size = size;
    }
    pthread_mutex_unlock(&mutex);
}

void __wrap_ocall_memory_unmap(uint64_t address, uint64_t size)
{
    size_t kept = 0;

    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < fake_host.mapping_count; i++)
        if ((uintptr_t)fake_host.mappings[i].start != address)
            fake_host.mappings[kept++] = fake_host.mappings[i];
    if (kept < fake_host.mapping_count)
        __real_ocall_memory_unmap(address, size);
    fake_host.mapping_count = kept;
    pthread_mutex_unlock(&mutex);
}

void __wrap_ocall_clock(int64_t *now)
{
    __real_ocall_clock(now);
    if (fake_host.on_clock)
        fake_host.on_clock(now);
}

void __wrap_ocall_time_zone(int64_t *pairs, size_t capacity, size_t *pair_count)
{
    __real_ocall_time_zone(pairs, capacity, pair_count);
    if (fake_host.on_time_zone)
        fake_host.on_time_zone(pairs, capacity, pair_count);
}

#ifdef SQLSHIELD_SGX
WRAPS(sgx_thread_wait_untrusted_event_ocall);
WRAPS(sgx_oc_cpuidex);

int __wrap_sgx_thread_wait_untrusted_event_ocall(const void *self)
{
    return fake_host.lies_to_the_sdk ? -1 : __real_sgx_thread_wait_untrusted_event_ocall(self);
}

void __wrap_sgx_oc_cpuidex(int registers[4], int leaf, int subleaf)
{
    if (fake_host.lies_to_the_sdk)
        memset(registers, 0, 4 * sizeof(int));
    else
        __real_sgx_oc_cpuidex(registers, leaf, subleaf);
}
#endif
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,performance-no-int-to-ptr) */

uint8_t *cold_slot(size_t slot)
{
    uint64_t offset = (uint64_t)slot * SLOT_BYTES;

    for (size_t i = 0; i < fake_host.mapping_count; offset -= fake_host.mappings[i++].size)
        if (offset < fake_host.mappings[i].size)
            return fake_host.mappings[i].start + offset;
    return NULL;
}

size_t cold_slots_written(void)
{
    static const uint8_t zeroes[SLOT_BYTES];
    size_t count = 0;

    for (size_t slot = 0; cold_slot(slot); slot++)
        if (memcmp(cold_slot(slot), zeroes, SLOT_BYTES) != 0)
            count = slot + 1;
    return count;
}

bool cold_store_contains(const char *text)
{
    for (size_t i = 0; i < fake_host.mapping_count; i++)
        if (memmem(fake_host.mappings[i].start, fake_host.mappings[i].size, text, strlen(text)))
            return true;
    return false;
}
