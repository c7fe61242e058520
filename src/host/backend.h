/* backend.h (untrusted): loads the enclave images and calls into them, in the way of this build's back end.
 */
#pragma once

#include "bench_u.h"
#include "common/status.h"
#include "sqlshield_u.h"

enum image {
    IMAGE_PRODUCT,
    IMAGE_BENCH
};

/* Loads an image for the rest of the process's life. Harmless to repeat; not thread-safe. */
ss_status image_load(enum image image, struct ss_error *error);

/* ECALL(image, name, arguments...) is the ss_status of a call into a loaded image. */
#ifdef SQLSHIELD_SGX
sgx_enclave_id_t image_id(enum image image);
ss_status ecall_status(sgx_status_t transition, const uint32_t *result);

#define ECALL(image, name, ...)                                                                              \
    __extension__({                                                                                          \
        uint32_t result_ = SS_HOST;                                                                          \
        ecall_status(name(image_id(image), &result_, ##__VA_ARGS__), &result_);                              \
    })
#else
#define ECALL(image, name, ...) ((ss_status)name(__VA_ARGS__))
#endif
