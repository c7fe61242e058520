/* backend_sgx_runtime.h (untrusted): Intel's untrusted runtime, loaded on demand. Were it linked, a machine
 * without it would refuse to start the program at all, and could not be told why. */
#pragma once

#include <sgx_urts.h>

#include "common/status.h"

/* Loads the runtime if need be, then an enclave from `image`, which it may change. Not thread-safe. */
ss_status runtime_create_enclave(uint8_t *image, size_t size, sgx_enclave_id_t *id, struct ss_error *error);
