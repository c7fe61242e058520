/* testing.h: cmocka with the headers that it needs first, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_ok(call) assert_int_equal(call, SS_OK)

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("\"%s\" does not contain \"%s\"", text, part);                                          \
    } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* From 0 to `bound` - 1. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 24) % bound;
}
