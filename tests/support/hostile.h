/* hostile.h: bare ECALLs, and addresses that no honest host would give them. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "host/backend.h"
#include "support/testing.h"

#define PRODUCT(name, ...) ECALL(IMAGE_PRODUCT, name, __VA_ARGS__)
#define KERNEL_ADDRESS ((void *)0xffff800000000000)

/* An address in the enclave's code, or NULL where there is no enclave. */
static inline uint8_t *enclave_address(void)
{
    uint8_t *address = NULL;
#ifdef SQLSHIELD_SGX
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];

    while (!address && fgets(line, sizeof line, maps))
        if (strstr(line, " r-x") && (strstr(line, "sgx_enclave") || !strpbrk(line, "/[")))
            address = (uint8_t *)strtoull(line, NULL, 16); /* NOLINT(performance-no-int-to-ptr) */
    fclose(maps);
    assert_non_null(address);
#endif
    return address;
}
