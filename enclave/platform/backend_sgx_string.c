#include "platform/backend_sgx_string.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    WORTH_WIDE_VECTORS = 512
};

/* At any alignment. Every x86-64 processor has the 16-byte vectors of SSE2. */
typedef char vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef char wide_vector __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint64_t word __attribute__((aligned(1), may_alias));
typedef uint32_t half_word __attribute__((aligned(1), may_alias));

#define AT(type, base, offset) (*(type *)((char *)(base) + (offset)))
/* A bit for each byte at which two vectors are equal. */
#define EQUAL_BYTES(left, right) ((unsigned)__builtin_ia32_pmovmskb128((left) == (right)))

/* Loads all four before it stores any, so the ranges may overlap. */
static inline void move_vectors(void *to, const void *from, size_t a, size_t b, size_t c, size_t d)
{
    vector first = AT(vector, from, a), second = AT(vector, from, b);
    vector third = AT(vector, from, c), fourth = AT(vector, from, d);

    AT(vector, to, a) = first;
    AT(vector, to, b) = second;
    AT(vector, to, c) = third;
    AT(vector, to, d) = fourth;
}

/* XGETBV, unlike CPUID, is legal in an enclave, and tells what this enclave may use. */
static bool has_avx(void)
{
    const unsigned avx_state = 1 << 2;
    unsigned low = 0, high = 0;

    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low & avx_state;
}

__attribute__((target("avx,tune=haswell"))) static void copy_wide_blocks(void *to, const void *from,
                                                                         size_t size)
{
    for (size_t at = 0; at < size; at += BLOCK_BYTES) {
        wide_vector first = AT(wide_vector, from, at), second = AT(wide_vector, from, at + 32);

        AT(wide_vector, to, at) = first;
        AT(wide_vector, to, at + 32) = second;
    }
}

void copy_blocks(void *to, const void *from, size_t size)
{
    if (size >= WORTH_WIDE_VECTORS && has_avx()) {
        copy_wide_blocks(to, from, size);
        return;
    }
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        move_vectors(to, from, at, at + 16, at + 32, at + 48);
}

/* Moves from one to two units of `type` as a first and a last one, which may overlap. */
#define MOVE_ENDS(type, to, from, size)                                                                      \
    do {                                                                                                     \
        type first = AT(type, from, 0), last = AT(type, from, (size) - sizeof(type));                        \
        AT(type, to, 0) = first;                                                                             \
        AT(type, to, (size) - sizeof(type)) = last;                                                          \
    } while (0)

static inline void move_at_most_a_block(void *to, const void *from, size_t size)
{
    if (size > 32) {
        move_vectors(to, from, 0, 16, size - 32, size - 16);
    } else if (size >= 16) {
        MOVE_ENDS(vector, to, from, size);
    } else if (size >= 8) {
        MOVE_ENDS(word, to, from, size);
    } else if (size >= 4) {
        MOVE_ENDS(half_word, to, from, size);
    } else if (size) {
        char middle = AT(char, from, size / 2);

        MOVE_ENDS(char, to, from, size);
        AT(char, to, size / 2) = middle;
    }
}

void *inside_memmove(void *to, const void *from, size_t size)
{
    if (size <= BLOCK_BYTES) {
        move_at_most_a_block(to, from, size);
    } else if ((uintptr_t)to - (uintptr_t)from >= size) {
        size_t bulk = size / BLOCK_BYTES * BLOCK_BYTES;

        copy_blocks(to, from, bulk);
        move_at_most_a_block((char *)to + bulk, (const char *)from + bulk, size - bulk);
    } else {
        for (; size >= BLOCK_BYTES; size -= BLOCK_BYTES)
            move_vectors(to, from, size - 64, size - 48, size - 32, size - 16);
        move_at_most_a_block(to, from, size);
    }
    return to;
}

void *inside_memcpy(void *to, const void *from, size_t size) __attribute__((alias("inside_memmove")));

void *inside_memset(void *to, int byte, size_t size)
{
    vector bytes = (vector){ 0 } + (char)byte;
    size_t at = 0;

    for (; at + BLOCK_BYTES <= size; at += BLOCK_BYTES)
        AT(vector, to, at) = AT(vector, to, at + 16) = AT(vector, to, at + 32) = AT(vector, to, at + 48) =
            bytes;
    if (at < size) {
        const vector block[] = { bytes, bytes, bytes, bytes };

        move_at_most_a_block((char *)to + at, block, size - at);
    }
    return to;
}

int inside_memcmp(const void *left, const void *right, size_t size)
{
    size_t at = 0;

    for (; at + 16 <= size; at += 16) {
        unsigned different = EQUAL_BYTES(AT(vector, left, at), AT(vector, right, at)) ^ 0xffff;

        if (different) {
            at += (size_t)__builtin_ctz(different);
            break;
        }
    }
    while (at < size && AT(char, left, at) == AT(char, right, at))
        at++;
    return at < size ? AT(uint8_t, left, at) - AT(uint8_t, right, at) : 0;
}

/* The length up to a NUL or either stop. Aligned loads may pass the text's ends, but never its pages'. */
__attribute__((no_sanitize_address)) static inline size_t length_until(const char *text, char stop,
                                                                       char other)
{
    size_t skipped = (uintptr_t)text % 16;

    for (const char *at = text - skipped;; at += 16, skipped = 0) {
        vector bytes = AT(vector, at, 0);
        unsigned found =
            (EQUAL_BYTES(bytes, 0) | EQUAL_BYTES(bytes, stop) | EQUAL_BYTES(bytes, other)) >> skipped;

        if (found)
            return (size_t)(at + skipped - text) + (size_t)__builtin_ctz(found);
    }
}

size_t inside_strlen(const char *text)
{
    return length_until(text, '\0', '\0');
}

/* LIKE and GLOB look for one character, in one case or two. */
size_t inside_strcspn(const char *text, const char *stops)
{
    if (stops[0] && (!stops[1] || !stops[2]))
        return length_until(text, stops[0], stops[1]);
    return strcspn(text, stops);
}
