#include "allocation/scarcity.h"

#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

#include <openssl/crypto.h>

#include "sqlshield_u.h"

enum {
    FRAMES_MAX = 32
};

struct scarcity scarcity;

uint32_t scarcity_leave(uint32_t status)
{
    scarcity.is_inside = false;
    return status;
}

static bool runs_out(void)
{
    void *frames[FRAMES_MAX];

    if (!scarcity.is_inside || ++scarcity.count < scarcity.point || !scarcity.point)
        return false;
    if (scarcity.traces && scarcity.count == scarcity.point)
        backtrace_symbols_fd(frames, backtrace(frames, FRAMES_MAX), STDERR_FILENO);
    return scarcity.lasts || scarcity.count == scarcity.point;
}

static void *hold(void *block)
{
    scarcity.held += block != NULL;
    return block;
}

void *scarce_malloc(size_t size)
{
    return runs_out() ? NULL : hold(malloc(size));
}

void *scarce_calloc(size_t count, size_t size)
{
    return runs_out() ? NULL : hold(calloc(count, size));
}

void *scarce_realloc(void *block, size_t size)
{
    return !block ? scarce_malloc(size) : runs_out() ? NULL : realloc(block, size);
}

void scarce_free(void *block)
{
    scarcity.held -= block != NULL;
    free(block);
}

/* The simulated host uses OpenSSL too. */
void scarce_ocall_key_file(const uint8_t *name, uint8_t *key, int64_t *result)
{
    scarcity.is_inside = false;
    ocall_key_file(name, key, result);
    scarcity.is_inside = true;
}

void scarce_ocall_memory_map(uint64_t size, uint64_t *address)
{
    *address = 0;
    if (!runs_out())
        ocall_memory_map(size, address);
    scarcity.held += *address != 0;
}

void scarce_ocall_memory_unmap(uint64_t address, uint64_t size)
{
    scarcity.held--;
    ocall_memory_unmap(address, size);
}

static void *openssl_realloc(void *block, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return size && runs_out() ? NULL : realloc(block, size);
}

static void *openssl_malloc(size_t size, const char *file, int line)
{
    return size ? openssl_realloc(NULL, size, file, line) : NULL;
}

static void openssl_free(void *block, const char *file, int line)
{
    (void)file, (void)line;
    free(block);
}

bool scarcity_start(void)
{
    return CRYPTO_set_mem_functions(openssl_malloc, openssl_realloc, openssl_free);
}
