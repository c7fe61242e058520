/* sgx_support.h (untrusted): whether this machine can run an SGX enclave, and if not, what to do. */
#pragma once

#include "host/processor.h"

#define SGX_DEVICE "/dev/sgx_enclave"

struct problem {
    const char *cause; /* a clause */
    const char *fix;   /* a sentence */
};

/* Each gives NULL if all is well. */
const struct problem *sgx_processor_problem(const struct processor *processor);
const struct problem *sgx_driver_problem(const char *device);
/* The first of the two, for this machine. */
const struct problem *sgx_problem(void);
