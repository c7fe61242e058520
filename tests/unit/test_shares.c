#include "common/shares.h"
#include "common/status.h"
#include "support/testing.h"

static struct polynomial polynomial;

static void fill_polynomial(unsigned seed)
{
    for (uint8_t *byte = polynomial.coefficients[0]; byte < (uint8_t *)(&polynomial + 1); byte++)
        *byte = (uint8_t)((seed = seed * 1103515245 + 12345) >> 16);
}

/* FIPS 197, section 4.2: {57} times {83} is {c1}. */
TEST(the_field_is_that_of_aes)
{
    struct share share;

    polynomial = (struct polynomial){ { { 0x01 }, { 0x57 } } };
    assert_true(share_make(&share, &polynomial, 2, 0x83));
    assert_int_equal(share.bytes[0], 0xc1 ^ 0x01);
}

TEST(a_quorum_gives_the_key_and_one_fewer_does_not)
{
    for (uint8_t threshold = THRESHOLD_MIN; threshold <= (uint8_t)THRESHOLD_MAX; threshold++)
        for (unsigned first = 0; first < SHARES_MAX; first += 5) {
            struct share shares[THRESHOLD_MAX];
            uint8_t key[SECRET_KEY_BYTES];

            fill_polynomial(first * THRESHOLD_MAX + threshold);
            for (unsigned i = 0; i < threshold; i++)
                assert_true(share_make(&shares[i], &polynomial, threshold,
                                       (uint8_t)(1 + (first + 7 * i) % SHARES_MAX)));
            shares_combine(shares, threshold, key);
            assert_memory_equal(key, polynomial.coefficients[0], sizeof key);
            shares_combine(shares, threshold - 1U, key);
            assert_memory_not_equal(key, polynomial.coefficients[0], sizeof key);
        }
}

TEST(one_share_of_two_fits_every_key)
{
    for (unsigned number = 1; number <= SHARES_MAX; number++) {
        bool is_seen[256] = { false };

        for (unsigned slope = 0; slope < COUNT_OF(is_seen); slope++) {
            struct share share;

            polynomial = (struct polynomial){ { { 0x2a }, { (uint8_t)slope } } };
            assert_true(share_make(&share, &polynomial, 2, (uint8_t)number));
            assert_false(is_seen[share.bytes[0]]);
            is_seen[share.bytes[0]] = true;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_field_is_that_of_aes),
        cmocka_unit_test(a_quorum_gives_the_key_and_one_fewer_does_not),
        cmocka_unit_test(one_share_of_two_fits_every_key),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
