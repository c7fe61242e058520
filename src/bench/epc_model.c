#include "bench/epc_model.h"

#include <stdlib.h>
#include <string.h>

#include "bench/epc_model_cipher.h"
#include "bench/epc_model_heap.h"
#include "bench/epc_model_pager.h"
#include "bench/epc_model_trap.h"
#include "bench/timing.h"
#include "host/about.h"
#include "host/backend.h"

static uint64_t resident_bytes;
static uint8_t *arena;

ss_status epc_model_enable(uint64_t bytes, struct ss_error *error)
{
    if (strcmp(backend_name(), "software") != 0)
        return ss_fail(error, SS_INVALID,
                       "the EPC model cannot page a loaded enclave, and this is the %s back end; "
                       "use a build made without SGX_MODE",
                       backend_name());
#ifdef __SANITIZE_THREAD__
    return ss_fail(error, SS_INVALID,
                   "the EPC model does not work under ThreadSanitizer; use a build without it");
#endif
    if (bytes < EPC_MODEL_BYTES_MIN || bytes > EPC_MODEL_BYTES_MAX)
        return ss_fail(error, SS_INVALID, "the modelled EPC's size must be from %s to %s",
                       format_size(EPC_MODEL_BYTES_MIN).text, format_size(EPC_MODEL_BYTES_MAX).text);
    if (!arena) {
        if (!epc_cipher_start())
            return ss_fail(error, SS_HOST, "OpenSSL's AES-256-GCM failed");
        arena = epc_pager_start();
        if (!arena)
            return ss_fail(error, SS_NOMEM,
                           "the EPC model cannot reserve %s of address space; lift `ulimit -v`, or set "
                           "vm.overcommit_memory to 0",
                           format_size(EPC_ARENA_BYTES).text);
        epc_heap_start(arena);
    }
    resident_bytes = bytes - bytes % EPC_PAGE_BYTES;
    epc_trap_install();
    epc_model_reset();
    return SS_OK;
}

void epc_model_reset(void)
{
    if (arena)
        epc_pager_empty(epc_heap_extent(), resident_bytes);
}

uint64_t epc_model_bytes(void)
{
    return resident_bytes;
}

uint64_t epc_model_faults(void)
{
    return epc_trap_faults();
}

double epc_model_seconds_now(void)
{
    static double latest;

    if (!arena)
        return seconds_now();

    /* Part of the correction is an estimate, which over a very short time may be too large. */
    double now = seconds_now() + epc_trap_correction_seconds();
    latest = now > latest ? now : latest;
    return latest;
}

void epc_model_clock(int64_t *milliseconds)
{
    ocall_clock(milliseconds);
    if (arena)
        *milliseconds += (int64_t)(1000 * (epc_model_seconds_now() - seconds_now()));
}

/* A block from before the model was enabled stays the C library's. */
static bool is_modelled(const void *block)
{
    return arena && (uintptr_t)block - (uintptr_t)arena < EPC_ARENA_BYTES;
}

void *epc_model_malloc(size_t size)
{
    return arena ? epc_heap_allocate(size) : malloc(size);
}

void *epc_model_calloc(size_t count, size_t size)
{
    size_t bytes;

    if (!arena)
        return calloc(count, size);

    void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : epc_heap_allocate(bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void *epc_model_realloc(void *block, size_t size)
{
    if (!block)
        return epc_model_malloc(size);
    return is_modelled(block) ? epc_heap_resize(block, size) : realloc(block, size);
}

void epc_model_free(void *block)
{
    if (is_modelled(block))
        epc_heap_free(block);
    else
        free(block);
}
