/* ocall.h (trusted): how the files of this folder call the host. */
#pragma once

#include "platform/untrusted.h"
#include "sqlshield_t.h"

/* An OCALL that the SGX runtime cannot make leaves its results as they were, and each starts as a refusal. */
#ifdef SQLSHIELD_SGX
#define OCALL(call) ((void)(call)) /* backend_sgx.c counts these together with the SDK's own */
#else
#define OCALL(call) (count_ocall(), call)
#endif
