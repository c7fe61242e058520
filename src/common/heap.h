/* heap.h (both sides): allocation for shared code. The enclave's version counts and caps what it hands out;
 * the host's is the C library's. */
#pragma once

#include <stddef.h>

/* As realloc, for a size above zero. */
void *heap_resize(void *block, size_t size);
void *heap_zeroed(size_t size);
void heap_free(void *block);
