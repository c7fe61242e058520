/* scarcity.h: the heap of the image under test, which runs out on order. It stands in for the image's malloc,
 * for OpenSSL's, and for the host's memory maps. Only what is asked for within an ECALL counts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct scarcity {
    uint64_t point; /* the allocation that fails, from 1, or 0 for none */
    bool lasts;     /* all that follow it fail too */
    bool traces;    /* it prints who asked for it */
    bool is_inside;
    uint64_t count;
    int64_t held; /* blocks and maps of the image's own */
};

extern struct scarcity scarcity;

/* Before any other use of OpenSSL. */
bool scarcity_start(void);

uint32_t scarcity_leave(uint32_t status);
#define INSIDE(ecall) (scarcity.is_inside = true, (ss_status)scarcity_leave(ecall))

void *scarce_malloc(size_t size);
void *scarce_calloc(size_t count, size_t size);
void *scarce_realloc(void *block, size_t size);
void scarce_free(void *block);
void scarce_ocall_key_file(const uint8_t *name, uint8_t *key, int64_t *result);
void scarce_ocall_memory_map(uint64_t size, uint64_t *address);
void scarce_ocall_memory_unmap(uint64_t address, uint64_t size);
