#include "platform/epc.h"

#include "common/settings.h"

#define WITHOUT_EPC (80 * MIB)
#define LARGEST_DEFAULT (256 * MIB) /* every page of it is added to the enclave when a database opens */
#define WORKING_ROOM (20 * MIB)     /* SQLite's cache and sorter, stacks, and the platform's own enclaves */

static uint64_t epc_bytes_known;

void epc_set_size(uint64_t untrusted_bytes)
{
    epc_bytes_known = untrusted_bytes <= INT64_MAX ? untrusted_bytes : 0;
}

uint64_t epc_size(void)
{
    return epc_bytes_known;
}

static uint64_t at_most(uint64_t size, uint64_t limit)
{
    return size < limit ? size : limit;
}

uint64_t default_warm_size(struct enclave_facts enclave, uint64_t epc_bytes)
{
    uint64_t size = WITHOUT_EPC, taken = enclave.code_bytes + WORKING_ROOM;

    /* A sixteenth goes to the warm store's index and the driver's bookkeeping. */
    if (enclave.lives_in_epc && epc_bytes)
        size = at_most(epc_bytes > taken ? (epc_bytes - taken) / 16 * 15 : 0, LARGEST_DEFAULT);
    /* `.open` and `.backup` have two databases open, and a passphrase takes 64 MiB beside them. */
    if (enclave.heap_bytes)
        size = at_most(size, enclave.heap_bytes / 3);
    return size >= MIB ? size / MIB * MIB : WARM_SIZE_MIN;
}
