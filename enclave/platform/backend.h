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

#define USER_SPACE_END ((uintptr_t)1 << 47)

/* True if the range is not null, does not wrap, and lies wholly in the host's memory. */
bool is_untrusted_range(const void *untrusted_start, size_t size);

/* Copies to or from a range that has passed is_untrusted_range. */
void copy_across(void *to, const void *from, size_t size);

/* Fit for keys. */
bool random_bytes(void *bytes, size_t size);

struct enclave_facts {
    const char *backend; /* "software", "simulation" or "sgx" */
    bool lives_in_epc;
    bool can_seal;
    uint64_t code_bytes; /* the image's code and static data; 0 where the image is part of the host's */
    uint64_t heap_bytes; /* all that malloc can give; 0 where only the host bounds it */
};

struct enclave_facts enclave_facts(void);

/* Sealing to the processor, the signer, the product id and the security version: an enclave of the same or a
 * later version unseals, an earlier one does not. The simulator's keys are public, and the software back end
 * has none, so both calls fail there. */
enum {
    SEALING_OVERHEAD = 560
};

/* `sealed` has room for size + SEALING_OVERHEAD bytes. All buffers are trusted, and `sealed` is 8-byte
 * aligned. */
bool seal_to_platform(const void *plain, uint32_t size, void *sealed);
bool unseal_from_platform(const void *sealed, uint32_t size, void *plain);

enum {
    TARGET_INFO_BYTES = 512,
    REPORT_DATA_BYTES = 64,
    REPORT_BYTES = 432,
    MEASUREMENT_BYTES = 32
};

/* An SGX report on this enclave that carries `data`, for the enclave that `target_info` describes or, if that
 * is NULL, for this one. Both calls fail in the software back end. */
bool report_create(const uint8_t *target_info, const uint8_t data[REPORT_DATA_BYTES],
                   uint8_t report[REPORT_BYTES]);
/* Checks a report that was made for this enclave on this processor, and gives its maker's MRENCLAVE. */
bool report_verify(const uint8_t report[REPORT_BYTES], uint8_t measurement[MEASUREMENT_BYTES]);
