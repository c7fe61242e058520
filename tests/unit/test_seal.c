#include "store/key_slot.h"
#include "store/seal.h"
#include "support/testing.h"

static const uint8_t key[KEY_BYTES] = { 1 };
static const uint8_t plain[PAGE_BYTES] = "a page";

TEST(the_nonce_counts_through_all_96_bits_from_a_fresh_start)
{
    struct sealer sealer, other;
    struct stamp stamp;

    assert_ok(sealer_init(&sealer, key, "page"));
    assert_ok(sealer_init(&other, key, "page"));
    assert_memory_not_equal(sealer.nonce, other.nonce, NONCE_BYTES);
    memset(sealer.nonce, 0xff, NONCE_BYTES);
    sealer.nonce[NONCE_BYTES - 1] = 7;
    assert_true(seal_page(&sealer, plain, NULL, &stamp));
    assert_memory_equal(stamp.nonce, "\0\0\0\0\0\0\0\0\0\0\0\10", NONCE_BYTES);
    sealer_destroy(&sealer);
    sealer_destroy(&other);
}

TEST(any_change_fails_and_leaves_no_plaintext)
{
    static const uint8_t zeroes[PAGE_BYTES];
    uint8_t cold[PAGE_BYTES], page[PAGE_BYTES];
    struct sealer sealer;
    struct stamp stamp;
    uint8_t *const targets[] = { cold, cold + PAGE_BYTES - 1, stamp.nonce, stamp.tag + TAG_BYTES - 1 };

    assert_ok(sealer_init(&sealer, key, "page"));
    for (int encrypted = 0; encrypted <= 1; encrypted++) {
        uint8_t *sealed = encrypted ? cold : NULL;

        memcpy(cold, plain, PAGE_BYTES);
        assert_true(seal_page(&sealer, plain, sealed, &stamp));
        assert_int_equal(memcmp(cold, plain, PAGE_BYTES) != 0, encrypted);
        for (size_t i = 0; i < COUNT_OF(targets); i++) {
            *targets[i] ^= 1;
            assert_false(unseal_page(&sealer, sealed, memcpy(page, cold, PAGE_BYTES), &stamp));
            assert_memory_equal(page, zeroes, PAGE_BYTES);
            *targets[i] ^= 1;
        }
        assert_false(unseal_page(&sealer, sealed ? NULL : cold, memcpy(page, cold, PAGE_BYTES), &stamp));
        assert_true(unseal_page(&sealer, sealed, memcpy(page, cold, PAGE_BYTES), &stamp));
        assert_memory_equal(page, plain, PAGE_BYTES);
    }
    sealer_destroy(&sealer);
}

/* OpenSSL refuses to agree with it. */
TEST(a_slot_with_a_point_of_small_order_is_damaged)
{
    const struct secret secret = { .kind = SLOT_KEY_FILE, .size = SECRET_KEY_BYTES };
    uint8_t unwrapped[KEY_BYTES];
    struct key_slot slot;
    struct ss_error error;

    assert_ok(key_slot_create(&slot, &secret, key, &error));
    assert_ok(key_slot_unwrap(&slot, &secret, unwrapped, &error));
    memset(slot.ephemeral_key, 0, CURVE_BYTES);
    assert_int_equal(key_slot_unwrap(&slot, &secret, unwrapped, &error), SS_VIOLATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nonce_counts_through_all_96_bits_from_a_fresh_start),
        cmocka_unit_test(any_change_fails_and_leaves_no_plaintext),
        cmocka_unit_test(a_slot_with_a_point_of_small_order_is_damaged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
