/* The limits of docs/limits.md that are too far away to reach through the program. */
#include "host/places.h"
#include "support/temporary_home.h"
#include "vme/file.h"

TEST(a_file_has_16_tebibytes)
{
    const uint64_t last = ((uint64_t)16 << 40) - 1;
    struct vme_view view = { 0 };
    struct ss_error error;
    struct vme *vme = NULL;
    char byte = 0;

    assert_ok(vme_create(&vme_modes[VME_MODE_COUNT - 1], WARM_SIZE_MIN, &vme, &error));
    assert_ok(vme_file_create(vme, "the file", &view.file));
    assert_ok(vme_begin_read(&view));
    assert_ok(vme_begin_write(&view));
    assert_ok(vme_write(&view, last, "a", 1));
    assert_ok(vme_commit(&view));

    assert_ok(vme_begin_write(&view));
    assert_int_equal(vme_write(&view, last, "bc", 2), SS_HOST);
    vme_explain(vme, SS_HOST, &error);
    assert_contains(error.message, "16 TiB");
    vme_rollback(&view);
    assert_ok(vme_read(&view, last, &byte, 1));
    assert_int_equal(byte, 'a');
    assert_int_equal(vme_size(&view), last + 1);

    vme_file_destroy(view.file);
    vme_destroy(vme);
}

TEST(a_path_remembers_128_superseded_databases)
{
    uint8_t id[DATABASE_ID_BYTES] = { 0 };
    struct ss_error error;

    for (id[0] = 1; id[0] <= 1 + 128 + 1; id[0]++)
        assert_ok(place_supersede("a.db", id, &error));
    for (id[0] = 1; id[0] <= 1 + 128; id[0]++)
        assert_int_equal(place_has_superseded("a.db", id), id[0] > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_has_16_tebibytes),
        HOME_TEST(a_path_remembers_128_superseded_databases),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
