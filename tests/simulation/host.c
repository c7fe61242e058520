/* host.c: the machine as a whole, and the OCALLs that are neither for files nor for anchors. */
#include "simulation/host.h"

#include <stdio.h>
#include <stdlib.h>

#include "sqlshield_u.h"
#include "support/testing.h"

enum {
    MEMORY_ALIGNMENT = 4096
};

struct host host;
pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;

void host_reset(uint64_t seed)
{
    disk_reset();
    memset(&host, 0, sizeof host);
    host.seed = seed;
}

void host_lose_power(void)
{
    disk_lose_power(host.loss, &host.seed);
    for (struct fake_anchor *anchor = host.anchors; anchor < host.anchors + ANCHORS_MAX; anchor++)
        if (host.loss == LOSES_ALL || (host.loss != KEEPS_ALL && random_below(&host.seed, 2)))
            memcpy(anchor->cached, anchor->durable, ANCHOR_BYTES);
        else
            memcpy(anchor->durable, anchor->cached, ANCHOR_BYTES);
}

bool host_allows(enum host_call call)
{
    if (host.process->killed)
        return false;
    host.calls[call]++;
    return !host.fails || !host.fails(call);
}

unsigned host_count_changes(void)
{
    unsigned count = 0;

    for (enum host_call call = 0; call < CALL_READ; call++)
        count += host.calls[call];
    return count;
}

void host_answer(enum host_call call, int64_t *result, uint8_t *bytes)
{
    if (host.answers)
        host.answers(call, result, bytes);
}

void ocall_key_file(const uint8_t *name, uint8_t *key, int64_t *result)
{
    uint8_t own_name[KEY_NAME_BYTES];

    *result = host_allows(CALL_OTHER) ? HOST_MISSING : HOST_FAILED;
    if (*result == HOST_MISSING && host.key_file && name_key(host.key_file->bytes, own_name) &&
        memcmp(name, own_name, KEY_NAME_BYTES) == 0) {
        memcpy(key, host.key_file->bytes, SECRET_KEY_BYTES);
        *result = 0;
    }
}

void ocall_event(const char *path, const uint8_t *id, uint32_t kind, const uint64_t *numbers)
{
    (void)path, (void)id;
    if (host.process->killed)
        return;
    pthread_mutex_lock(&host_lock);
    host.event_count++;
    host.last_event = (struct event){ kind, numbers[0], numbers[1], numbers[2], numbers[3] };
    pthread_mutex_unlock(&host_lock);
}

void ocall_event_rows(const char *path, uint64_t first, uint8_t *rows, size_t capacity, int64_t *result)
{
    (void)path, (void)first;
    memset(rows, 0, capacity);
    *result = 0;
}

void ocall_last_failure(char *text, size_t capacity)
{
    snprintf(text, capacity, "the simulated host refused");
}

/* From the heap, so that the sanitizers see a cold store that is never given back. */
void ocall_memory_map(uint64_t size, uint64_t *address)
{
    *address = (uintptr_t)aligned_alloc(MEMORY_ALIGNMENT, size);
}

void ocall_memory_unmap(uint64_t address, uint64_t size)
{
    (void)size;
    free((void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

/* No time passes. */
void ocall_clock(int64_t *now)
{
    *now = 0;
}

void ocall_time_zone(int64_t *pairs, size_t capacity, size_t *pair_count)
{
    memset(pairs, 0, capacity * sizeof *pairs);
    *pair_count = 0;
}

void ocall_sleep(uint32_t microseconds)
{
    (void)microseconds;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
bool __wrap_seal_to_platform(const void *plain, uint32_t size, void *sealed);
bool __wrap_unseal_from_platform(const void *sealed, uint32_t size, void *plain);

bool __wrap_seal_to_platform(const void *plain, uint32_t size, void *sealed)
{
    memcpy(sealed, plain, size);
    return host.seals;
}

bool __wrap_unseal_from_platform(const void *sealed, uint32_t size, void *plain)
{
    memcpy(plain, sealed, size);
    return host.seals;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
