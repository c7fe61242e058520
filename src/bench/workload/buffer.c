/* buffer.c: the STANlite paper's memset, of a buffer on the heap of whichever side runs it. */
#include <stdio.h>
#include <string.h>

#include "bench/workload/workload.h"
#include "common/heap.h"

#define BUFFER_NAME "buffer"

uint64_t buffer_passes(uint64_t size)
{
    return size && size < BUFFER_FILL_BYTES ? BUFFER_FILL_BYTES / size : 1;
}

/* Filled once, so that no timed pass pays for the first touch of a page. The connection frees it. */
int buffer_allocate(sqlite3 *db, uint64_t size)
{
    uint64_t *buffer = size && size <= SIZE_MAX / 2 ? heap_resize(NULL, sizeof *buffer + size) : NULL;

    if (!buffer)
        return SQLITE_NOMEM;
    buffer[0] = size;
    memset(buffer + 1, 0xff, size);
    return sqlite3_set_clientdata(db, BUFFER_NAME, buffer, heap_free);
}

int buffer_fill(sqlite3 *db, struct answer answer)
{
    /* The compiler cannot know it, and so cannot leave out a pass that the next one overwrites. */
    static void *(*volatile const fill)(void *, int, size_t) = memset;
    uint64_t *buffer = sqlite3_get_clientdata(db, BUFFER_NAME);

    if (!buffer)
        return SQLITE_MISUSE;

    uint8_t *bytes = (uint8_t *)(buffer + 1);
    size_t size = buffer[0];

    for (uint64_t pass = 1; pass <= buffer_passes(size); pass++)
        fill(bytes, (int)(pass % 250 + 1), size);
    snprintf(answer.text, answer.capacity, "%d %d", bytes[0], bytes[size - 1]);
    return SQLITE_OK;
}
