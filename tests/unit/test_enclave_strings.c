/* The SGX back end's memory functions against the C library's, at every small size and alignment. */
#include "platform/backend_sgx_string.h"
#include "support/testing.h"

enum {
    SIZE_MAX_TRIED = 200,
    ROOM = 1024
};

static _Alignas(64) char got[ROOM], want[ROOM];

static void fill_both(void)
{
    for (size_t i = 0; i < ROOM; i++)
        got[i] = want[i] = (char)(i * 7 % 251 + 1);
}

static int sign_of(int number)
{
    return (number > 0) - (number < 0);
}

TEST(moves_and_fills_touch_what_they_should)
{
    for (size_t size = 0; size <= 700; size += size < SIZE_MAX_TRIED ? 1 : 23) {
        for (size_t to = 0; to <= 300; to++) {
            fill_both();
            assert_ptr_equal(inside_memmove(got + to, got + 99, size), got + to);
            memmove(want + to, want + 99, size);
            assert_int_equal(memcmp(got, want, ROOM), 0);
            assert_ptr_equal(inside_memset(got + to, 0x1ab, size), got + to);
            memset(want + to, 0xab, size);
            assert_int_equal(memcmp(got, want, ROOM), 0);
        }
    }
}

TEST(comparisons_and_searches_agree)
{
    static const char *const stops[] = { "", "\x71", "\xe1\x40", "\x71\x40\x08" };

    for (size_t size = 0; size <= SIZE_MAX_TRIED; size++) {
        for (size_t at = 0; at < 70; at++) {
            fill_both();
            got[at] ^= (char)0x80;
            assert_int_equal(sign_of(inside_memcmp(got + 1, want + 1, size)),
                             sign_of(memcmp(got + 1, want + 1, size)));
            want[at + size] = '\0';
            want[at ? at - 1 : ROOM - 1] = '\0';
            assert_int_equal(inside_strlen(want + at), size);
            for (size_t i = 0; i < sizeof stops / sizeof *stops; i++)
                assert_int_equal(inside_strcspn(want + at, stops[i]), strcspn(want + at, stops[i]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_and_fills_touch_what_they_should),
        cmocka_unit_test(comparisons_and_searches_agree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
