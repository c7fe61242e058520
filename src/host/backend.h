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

/* The ss_status of an ECALL into a loaded image. */
#define ECALL(image, name, ...) ((ss_status)name(__VA_ARGS__))
