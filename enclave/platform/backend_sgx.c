/* backend_sgx.c (trusted): the platform on the SGX SDK's trusted runtime, on hardware or in its simulator. */
#include <string.h>

#include <sgx_lfence.h>
#include <sgx_trts.h>
#include <sgx_tseal.h>
#include <sgx_utils.h>

#include "platform/backend.h"
#include "platform/backend_sgx_string.h"
#include "platform/untrusted.h"

_Static_assert(sizeof(sgx_sealed_data_t) == SEALING_OVERHEAD && sizeof(sgx_report_t) == REPORT_BYTES &&
                   sizeof(sgx_target_info_t) == TARGET_INFO_BYTES &&
                   sizeof(sgx_report_data_t) == REPORT_DATA_BYTES &&
                   sizeof(sgx_measurement_t) == MEASUREMENT_BYTES,
               "backend.h has the SDK's sizes");

/* The trusted runtime's, which its public headers leave out. */
void *get_enclave_base(void);
size_t get_heap_size(void);

struct enclave_facts enclave_facts(void)
{
    extern char end[] __asm__("_end");

    return (struct enclave_facts){ .backend = SQLSHIELD_SGX_HARDWARE ? "sgx" : "simulation",
                                   .lives_in_epc = SQLSHIELD_SGX_HARDWARE,
                                   .can_seal = true,
                                   .code_bytes = (uintptr_t)end - (uintptr_t)get_enclave_base(),
                                   .heap_bytes = get_heap_size() };
}

void lock_init(struct lock *lock, bool recursive)
{
    static const struct lock plain = LOCK_INITIALIZER, reentrant = { SGX_THREAD_RECURSIVE_MUTEX_INITIALIZER };

    *lock = recursive ? reentrant : plain;
}

void lock_acquire(struct lock *lock)
{
    if (sgx_thread_mutex_lock(&lock->mutex) != 0)
        __builtin_trap();
}

void lock_release(struct lock *lock)
{
    sgx_thread_mutex_unlock(&lock->mutex);
}

bool is_untrusted_range(const void *untrusted_start, size_t size)
{
    uintptr_t start = (uintptr_t)untrusted_start;
    bool outside = start && start < USER_SPACE_END && size <= USER_SPACE_END - start &&
                   sgx_is_outside_enclave(untrusted_start, size);

    sgx_lfence(); /* so that nothing is read speculatively from a range that failed */
    return outside;
}

/* Whole aligned words cross as they are. Anything else needs the SDK's memcpy, which guards against the
 * processors' stale-data leaks (INTEL-SA-00615 and INTEL-SA-00657) at a great cost for each byte. */
void copy_across(void *to, const void *from, size_t size)
{
    size_t bulk = ((uintptr_t)to | (uintptr_t)from) % sizeof(uint64_t) ? 0 : size / BLOCK_BYTES * BLOCK_BYTES;

    copy_blocks(to, from, bulk);
    if (size > bulk)
        memcpy((char *)to + bulk, (const char *)from + bulk, size - bulk);
}

bool random_bytes(void *bytes, size_t size)
{
    return sgx_read_rand(bytes, size) == SGX_SUCCESS;
}

/* sgx_seal_data's policy is MRSIGNER, and the processor derives keys for no later version than the caller's.
 */
bool seal_to_platform(const void *plain, uint32_t size, void *sealed)
{
    return size <= UINT32_MAX - SEALING_OVERHEAD &&
           sgx_seal_data(0, NULL, size, plain, size + SEALING_OVERHEAD, sealed) == SGX_SUCCESS;
}

bool unseal_from_platform(const void *sealed, uint32_t size, void *plain)
{
    return sgx_get_encrypt_txt_len(sealed) == size && sgx_get_add_mac_txt_len(sealed) == 0 &&
           sgx_unseal_data(sealed, NULL, NULL, plain, &size) == SGX_SUCCESS;
}

bool report_create(const uint8_t *target_info, const uint8_t data[REPORT_DATA_BYTES],
                   uint8_t report[REPORT_BYTES])
{
    sgx_target_info_t target;
    sgx_report_t made;

    if (target_info)
        memcpy(&target, target_info, sizeof target);
    else if (sgx_self_target(&target) != SGX_SUCCESS)
        return false;
    if (sgx_create_report(&target, (const sgx_report_data_t *)data, &made) != SGX_SUCCESS)
        return false;
    memcpy(report, &made, sizeof made);
    return true;
}

bool report_verify(const uint8_t report[REPORT_BYTES], uint8_t measurement[MEASUREMENT_BYTES])
{
    sgx_report_t copy;

    memcpy(&copy, report, sizeof copy);
    if (sgx_verify_report(&copy) != SGX_SUCCESS)
        return false;
    memcpy(measurement, &copy.body.mr_enclave, MEASUREMENT_BYTES);
    return true;
}

/* The link routes every OCALL through here, the SDK's own too. */
sgx_status_t __real_sgx_ocall(unsigned index, void *arguments),
    __wrap_sgx_ocall(unsigned index, void *arguments);

sgx_status_t __wrap_sgx_ocall(unsigned index, void *arguments)
{
    count_ocall();
    return __real_sgx_ocall(index, arguments);
}

/* SGX-SSL and the SDK's pthreads would use the host's files, clock and threads. The EDL leaves those OCALLs
 * out, and the link points them here, so that no library can open a way out that the EDL does not show. */
sgx_status_t refuse_ocall(void);

sgx_status_t refuse_ocall(void)
{
    return SGX_ERROR_OCALL_NOT_ALLOWED;
}
