/* The benchmark image's files: it opens none that exists, and leaves no commit unanchored. */
#include "bench/engine.h"
#include "common/host_calls.h"
#include "host/backend.h"
#include "support/temporary_home.h"

static ss_status create_in_image(struct engine *engine, const char *path, uint64_t warm_size)
{
    return ECALL(IMAGE_BENCH, ecall_bench_create_file, path, warm_size, engine->answer, ANSWER_MAX);
}

static uint64_t anchored_commit(const char *path)
{
    struct writer file = contents_of(path);
    uint8_t anchor[ANCHOR_BYTES];
    int64_t result = HOST_FAILED;
    struct reader fields = reader_of(anchor, sizeof anchor);

    ocall_anchor_read(file.bytes + HEADER_ID_AT, false, anchor, &result);
    writer_free(&file);
    assert_true(result >= 0);
    return read_u64(&fields);
}

TEST(a_database_that_exists_is_refused_and_left_as_it_is)
{
    struct engine engine;
    struct ss_error error;

    assert_ok(engine_create_file(&engine, absolute("a.db"), MIB, &error));
    assert_ok(engine_close_file(&engine, &error));

    struct writer before = contents_of("a.db");
    assert_int_equal(create_in_image(&engine, absolute("a.db"), MIB), SS_INVALID);
    assert_contains(engine.answer, "not an empty file");
    assert_int_equal(engine_step(&engine, STEP_COUNT_BYTES, 0, &error), SS_INVALID);

    struct writer after = contents_of("a.db");
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.bytes, before.bytes, before.size);
    writer_free(&before);
    writer_free(&after);
}

TEST(bad_paths_and_warm_sizes_are_refused)
{
    struct engine engine;
    struct ss_error error;

    assert_ok(image_load(IMAGE_BENCH, &error));
    put_text("a.db", "");
    assert_int_equal(create_in_image(&engine, NULL, MIB), SS_INVALID);
    assert_int_equal(create_in_image(&engine, "a.db", MIB), SS_INVALID);
    assert_int_equal(create_in_image(&engine, absolute("a.db"), WARM_SIZE_MIN - 1), SS_INVALID);
    assert_int_equal(create_in_image(&engine, absolute("a.db"), WARM_SIZE_MAX + 1), SS_INVALID);
    assert_int_equal(status_of("a.db").st_size, 0);
}

/* The load is two commits: a CREATE TABLE and a transaction of inserts. */
TEST(a_step_returns_with_its_commits_anchored)
{
    struct engine engine;
    struct ss_error error;

    assert_ok(engine_create_file(&engine, absolute("a.db"), MIB, &error));

    uint64_t created = anchored_commit("a.db");
    assert_ok(engine_step(&engine, STEP_MICRO_LOAD, 64 * KIB, &error));
    assert_int_equal(anchored_commit("a.db"), created + 2);
    assert_ok(engine_close_file(&engine, &error));
    assert_int_equal(count_files("a.db*"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_database_that_exists_is_refused_and_left_as_it_is),
        HOME_TEST(bad_paths_and_warm_sizes_are_refused),
        HOME_TEST(a_step_returns_with_its_commits_anchored),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
