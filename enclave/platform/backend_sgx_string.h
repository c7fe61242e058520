/* backend_sgx_string.h (trusted): the memory functions that SQLite and the VME spend their time in.
 *
 * The SDK's check on every call whether an argument lies outside the enclave, and some of its builds then
 * move one byte at a time. The link gives these, which are for trusted memory only, to all of our code but
 * the back end itself; the SDK and the EDL's glue keep the SDK's. */
#pragma once

#include <stddef.h>

enum {
    BLOCK_BYTES = 64
};

/* `size` is a multiple of BLOCK_BYTES. Reads and writes each byte once, at least 16 at a time, from the
 * first. */
void copy_blocks(void *to, const void *from, size_t size);

void *inside_memcpy(void *to, const void *from, size_t size);
void *inside_memmove(void *to, const void *from, size_t size);
void *inside_memset(void *to, int byte, size_t size);
int inside_memcmp(const void *left, const void *right, size_t size);
size_t inside_strlen(const char *text);
size_t inside_strcspn(const char *text, const char *stops);
