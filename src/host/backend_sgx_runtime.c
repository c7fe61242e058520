#include "host/backend_sgx_runtime.h"

#include <dlfcn.h>
#include <stdbool.h>

#include "sqlshield_u.h"

#define RUNTIME_LIBRARY (SQLSHIELD_SGX_HARDWARE ? "libsgx_urts.so.2" : "libsgx_urts_sim.so")
#define RUNTIME_SOURCE (SQLSHIELD_SGX_HARDWARE ? "Intel's libsgx-urts package" : "the Intel SGX SDK")

/* clang-format off */
#define FOR_EACH_FUNCTION(X) \
    X(sgx_create_enclave_from_buffer_ex) \
    X(sgx_ecall) \
    X(sgx_oc_cpuidex) \
    X(sgx_thread_wait_untrusted_event_ocall) \
    X(sgx_thread_set_untrusted_event_ocall) \
    X(sgx_thread_setwait_untrusted_events_ocall) \
    X(sgx_thread_set_multiple_untrusted_events_ocall)
/* clang-format on */
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) found = found && (runtime.name = (__typeof__(name) *)dlsym(library, #name));

static struct {
    FOR_EACH_FUNCTION(DECLARE)
} runtime;

static ss_status load_runtime(struct ss_error *error)
{
    void *library = dlopen(RUNTIME_LIBRARY, RTLD_NOW);
    bool found = library != NULL;

    FOR_EACH_FUNCTION(FIND)
    return found ? SS_OK
                 : ss_fail(error, SS_HOST, "cannot load the SGX runtime (%s): install %s", dlerror(),
                           RUNTIME_SOURCE);
}

static const char *advice_for(sgx_status_t status)
{
    switch (status) {
    case SGX_ERROR_NO_DEVICE:
    case SGX_ERROR_NO_PRIVILEGE:
        return "the SGX device is missing or closed to this user; `sqlshield doctor` tells which";
    case SGX_ERROR_OUT_OF_MEMORY:
    case SGX_ERROR_OUT_OF_EPC:
    case SGX_ERROR_MEMORY_MAP_CONFLICT:
        return "there is no room for it; free some memory, or build with a smaller heap in configs/";
    default:
        return "sgx_error.h explains the number, and `sqlshield doctor` checks the machine";
    }
}

ss_status runtime_create_enclave(uint8_t *image, size_t size, sgx_enclave_id_t *id, struct ss_error *error)
{
    if (load_runtime(error))
        return error->status;

    sgx_status_t status =
        runtime.sgx_create_enclave_from_buffer_ex(image, size, SQLSHIELD_SGX_DEBUG, id, NULL, 0, NULL);
    return status ? ss_fail(error, SS_HOST, "cannot load the enclave (SGX error %#x): %s", status,
                            advice_for(status))
                  : SS_OK;
}

/* What the generated glue calls, only ever once an enclave is loaded. */

sgx_status_t sgx_ecall(const sgx_enclave_id_t id, const int index, const void *ocalls, void *arguments)
{
    return runtime.sgx_ecall(id, index, ocalls, arguments);
}

void sgx_oc_cpuidex(int registers[4], int leaf, int subleaf)
{
    runtime.sgx_oc_cpuidex(registers, leaf, subleaf);
}

int sgx_thread_wait_untrusted_event_ocall(const void *self)
{
    return runtime.sgx_thread_wait_untrusted_event_ocall(self);
}

int sgx_thread_set_untrusted_event_ocall(const void *waiter)
{
    return runtime.sgx_thread_set_untrusted_event_ocall(waiter);
}

int sgx_thread_setwait_untrusted_events_ocall(const void *waiter, const void *self)
{
    return runtime.sgx_thread_setwait_untrusted_events_ocall(waiter, self);
}

int sgx_thread_set_multiple_untrusted_events_ocall(const void **waiters, size_t total)
{
    return runtime.sgx_thread_set_multiple_untrusted_events_ocall(waiters, total);
}
