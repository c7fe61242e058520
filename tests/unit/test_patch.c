#include "store/patch.h"
#include "store/seal.h"
#include "support/testing.h"

enum {
    WORD_BYTES = 8,
    HEAD_BYTES = 8,
    ROUNDS = 2000,
    INDEX = 0x7fedcba9
};

static uint8_t before[PAGE_BYTES], after[PAGE_BYTES], bytes[2 * PAGE_BYTES];

static struct writer patches_within(size_t capacity)
{
    struct writer writer = writer_into(bytes, capacity);

    write_patches(&writer, INDEX, before, after);
    return writer;
}

static void change_at_random(uint64_t *seed)
{
    for (size_t i = 0; i < PAGE_BYTES; i++)
        before[i] = after[i] = (uint8_t)random_below(seed, 256);
    for (uint64_t runs = random_below(seed, 40); runs; runs--) {
        size_t at = random_below(seed, PAGE_BYTES);

        for (size_t left = 1 + random_below(seed, 1U << random_below(seed, 10)); left && at < PAGE_BYTES;
             left--)
            after[at++] ^= (uint8_t)(1U << random_below(seed, 8));
    }
}

TEST(patches_turn_the_old_page_into_the_new_and_hold_no_word_that_stayed)
{
    uint64_t seed = 1;

    for (unsigned round = 0; round < ROUNDS; round++) {
        change_at_random(&seed);

        struct writer writer = patches_within(sizeof bytes);
        struct reader reader = reader_of(bytes, writer.size);
        struct patch patch;

        assert_false(writer.failed);
        for (size_t earliest = 0; reader.left; earliest = patch.offset + patch.size + WORD_BYTES) {
            assert_true(read_patch(&reader, &patch));
            assert_int_equal(patch.index, INDEX);
            assert_true(patch.offset >= earliest && patch.size);
            for (size_t at = 0; at < patch.size; at += WORD_BYTES)
                assert_memory_not_equal(before + patch.offset + at, patch.bytes + at, WORD_BYTES);
            memcpy(before + patch.offset, patch.bytes, patch.size);
        }
        assert_memory_equal(before, after, PAGE_BYTES);
    }
}

TEST(the_bytes_are_those_of_the_format)
{
    memset(before, 0, PAGE_BYTES);
    memset(after, 0, PAGE_BYTES);
    assert_int_equal(patches_within(sizeof bytes).size, 0);
    after[0] = 1;
    after[PAGE_BYTES - 1] = 2;
    assert_int_equal(patches_within(sizeof bytes).size, 32);
    assert_memory_equal(bytes, "\xa9\xcb\xed\x7f\0\0\x08\0\1\0\0\0\0\0\0\0", 16);
    assert_memory_equal(bytes + 16, "\xa9\xcb\xed\x7f\xf8\x0f\x08\0\0\0\0\0\0\0\0\2", 16);
}

TEST(a_writer_that_lacks_one_byte_fails)
{
    memset(before, 0, PAGE_BYTES);
    memset(after, 1, PAGE_BYTES);
    assert_false(patches_within(HEAD_BYTES + PAGE_BYTES).failed);
    assert_true(patches_within(HEAD_BYTES + PAGE_BYTES - 1).failed);
}

static bool is_read(uint32_t offset, uint32_t size, size_t present)
{
    static uint8_t encoded[HEAD_BYTES + UINT16_MAX];
    struct writer writer = writer_into(encoded, sizeof encoded);
    struct reader reader = reader_of(encoded, present);
    struct patch patch;

    write_u32(&writer, INDEX);
    write_u32(&writer, offset | size << 16);
    return read_patch(&reader, &patch);
}

TEST(a_patch_past_its_page_or_its_record_is_refused)
{
    assert_true(is_read(0, PAGE_BYTES, HEAD_BYTES + PAGE_BYTES));
    assert_true(is_read(PAGE_BYTES - 1, 1, HEAD_BYTES + 1));
    assert_false(is_read(1, PAGE_BYTES, HEAD_BYTES + PAGE_BYTES));
    assert_false(is_read(PAGE_BYTES, 1, HEAD_BYTES + 1));
    assert_false(is_read(UINT16_MAX, 1, HEAD_BYTES + 1));
    assert_false(is_read(1, UINT16_MAX, HEAD_BYTES + UINT16_MAX));
    for (size_t present = 0; present < HEAD_BYTES + WORD_BYTES; present++)
        assert_false(is_read(0, WORD_BYTES, present));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_turn_the_old_page_into_the_new_and_hold_no_word_that_stayed),
        cmocka_unit_test(the_bytes_are_those_of_the_format),
        cmocka_unit_test(a_writer_that_lacks_one_byte_fails),
        cmocka_unit_test(a_patch_past_its_page_or_its_record_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
