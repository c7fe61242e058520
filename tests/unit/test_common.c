/* Cursors, wire fields and settings. */
#include "common/settings.h"
#include "common/wire.h"
#include "support/testing.h"

TEST(a_reader_fails_one_byte_past_the_end_and_stays_failed)
{
    struct reader reader = reader_of("\1\2\3\4\5", 5);

    assert_int_equal(read_u32(&reader), 0x04030201);
    assert_false(reader_finished(&reader));
    assert_null(read_bytes(&reader, 2));
    assert_int_equal(read_u8(&reader), 0);
    assert_true(reader.failed);
}

TEST(a_string_needs_its_bytes_and_its_nul)
{
    static const char *const bad[] = { "\2\0\0\0abc", "\3\0\0\0abc", "\377\377\377\377abc" };

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct reader reader = reader_of(bad[i], 7);
        size_t size = 1;

        assert_string_equal(read_string(&reader, &size), "");
        assert_true(reader.failed && size == 0);
    }
}

TEST(values_survive_the_wire_and_every_cut_is_noticed)
{
    const struct value values[] = { { .type = VALUE_NULL },
                                    { .type = VALUE_INTEGER, .integer = INT64_MIN },
                                    { .type = VALUE_REAL, .real = -0.25 },
                                    { .type = VALUE_TEXT, .bytes = "a\0b", .size = 3 },
                                    { .type = VALUE_BLOB } };
    struct value got[COUNT_OF(values)];
    struct writer writer = { 0 };

    for (size_t i = 0; i < COUNT_OF(values); i++)
        write_value(&writer, &values[i]);
    for (size_t size = 0; size <= writer.size; size++) {
        struct reader reader = reader_of(writer.bytes, size);

        for (size_t i = 0; i < COUNT_OF(values); i++)
            got[i] = read_value(&reader);
        assert_int_equal(reader_finished(&reader), size == writer.size);
    }
    assert_true(got[1].integer == INT64_MIN && got[2].real == -0.25 && got[3].size == 3);
    assert_memory_equal(got[3].bytes, "a\0b", 4);
    assert_true(got[4].type == VALUE_BLOB && got[4].size == 0);
    writer_free(&writer);
}

TEST(sizes_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {
        { "131072", 128 * KIB }, { "80MiB", 80 * MIB }, { "80 mib", 80 * MIB }, { "1.5G", 1536 * MIB },
        { "2MB", 2000000 },      { "131071", 0 },       { "1025GiB", 0 },       { "", 0 },
        { "-1GiB", 0 },          { "nan", 0 },          { "80 pages", 0 },      { "1,5GiB", 0 }
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ss_error error;
        uint64_t bytes = 0;

        assert_int_equal(parse_warm_size(cases[i].text, &bytes, &error), cases[i].bytes ? SS_OK : SS_INVALID);
        assert_int_equal(bytes, cases[i].bytes);
    }
}

TEST(a_mode_in_lower_case_never_turns_encryption_off)
{
    const struct vme_mode *mode = NULL;
    struct ss_error error;

    assert_ok(parse_vme_mode("C-i", &mode, &error));
    assert_false(mode->encrypts);
    assert_true(vme_default_mode->encrypts);
    assert_int_equal(parse_vme_mode("cfi", &mode, &error), SS_INVALID);
    for (size_t i = 0; i < VME_MODE_COUNT; i++)
        assert_contains(error.message, vme_modes[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_fails_one_byte_past_the_end_and_stays_failed),
        cmocka_unit_test(a_string_needs_its_bytes_and_its_nul),
        cmocka_unit_test(values_survive_the_wire_and_every_cut_is_noticed),
        cmocka_unit_test(sizes_are_read_as_people_type_them),
        cmocka_unit_test(a_mode_in_lower_case_never_turns_encryption_off),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
