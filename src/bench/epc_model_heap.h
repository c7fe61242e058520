/* epc_model_heap.h (untrusted): the allocator of the EPC model's arena, for one thread. Like glibc's and the
 * SGX SDK's, it packs blocks behind 8-byte headers and joins free neighbours, so it touches pages as they do.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

void epc_heap_start(uint8_t *arena);
/* No block reaches further into the arena than this. */
size_t epc_heap_extent(void);

/* These two return NULL if the arena is full. */
void *epc_heap_allocate(size_t size);
void *epc_heap_resize(void *payload, size_t size);
void epc_heap_free(void *payload);
