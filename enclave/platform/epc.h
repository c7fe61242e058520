/* epc.h (trusted): the size of the Enclave Page Cache, and the warm store that fits in it. The size is the
 * host's word: a lie can make the enclave slow, and no less safe. */
#pragma once

#include "platform/backend.h"

void epc_set_size(uint64_t untrusted_bytes);
/* 0 if the machine has none. */
uint64_t epc_size(void);

uint64_t default_warm_size(struct enclave_facts enclave, uint64_t epc_bytes);
