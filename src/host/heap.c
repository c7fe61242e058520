/* heap.c (untrusted): common/heap.h on the host. */
#include "common/heap.h"

#include <stdlib.h>

void *heap_resize(void *block, size_t size)
{
    return realloc(block, size);
}

void *heap_zeroed(size_t size)
{
    return calloc(1, size);
}

void heap_free(void *block)
{
    free(block);
}
