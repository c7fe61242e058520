/* The file anchor. */
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "host/anchor_file.h"
#include "support/temporary_home.h"

#define ANCHOR "home/anchors/ab000000000000000000000000000000"

enum {
    BLOCK = 4096,
    MOVES_EACH = 25
};

static const uint8_t id[DATABASE_ID_BYTES] = { 0xab };
static _Thread_local struct ss_error error;
static _Atomic int writes, syncs, syncs_to_fail;

/* These two stand in for the C library's. */
int fdatasync(int fildes)
{
    syncs++;
    if (syncs_to_fail && syncs_to_fail--) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(SYS_fdatasync, fildes);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    writes++;
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

/* Commit 0 with mark 0 is no anchor. */
static int64_t move_marked(uint64_t from, uint64_t to, uint8_t mark)
{
    uint8_t expected[ANCHOR_BYTES] = { 0 }, next[ANCHOR_BYTES] = { [ANCHOR_BYTES - 1] = mark };

    if (from && anchor_file_read(id, false, expected, &error) == 0 && anchor_commit_number(expected) != from)
        memset(expected, 0, sizeof expected);
    memcpy(expected, &from, sizeof from);
    memcpy(next, &to, sizeof to);
    return anchor_file_move(id, expected, next, &error);
}

static int64_t move(uint64_t from, uint64_t to)
{
    return move_marked(from, to, 0);
}

/* The commit number, or the failure. */
static int64_t current(bool durably)
{
    uint8_t value[ANCHOR_BYTES];
    int64_t result = anchor_file_read(id, durably, value, &error);

    return result < 0 ? result : (int64_t)anchor_commit_number(value);
}

TEST(an_anchor_is_created_once_and_moves_only_forward_from_its_value)
{
    assert_int_equal(current(true), HOST_MISSING);
    assert_int_equal(move(1, 2), HOST_MISSING);
    assert_int_equal(count_files("home"), 0);
    assert_int_equal(move(0, 1), 0);
    assert_int_equal(status_of("home").st_mode & 0777, 0700);
    assert_int_equal(status_of(ANCHOR).st_mode & 0777, 0600);
    assert_int_equal(move(0, 1), 0);
    assert_int_equal(move(0, 2), HOST_CONFLICT);
    assert_int_equal(move(1, 5), 0);
    assert_int_equal(move(1, 6), HOST_CONFLICT);
    assert_int_equal(move_marked(1, 5, 7), HOST_CONFLICT);
    assert_int_equal(move(5, 4), HOST_FAILED);
    assert_contains(error.message, "backwards");
    assert_int_equal(current(false), 5);
}

TEST(a_move_is_one_write_and_one_sync_and_a_read_is_neither)
{
    assert_int_equal(move(0, 1), 0);
    writes = syncs = 0;
    assert_int_equal(move(1, 2), 0);
    assert_int_equal(current(false), 2);
    assert_true(writes == 1 && syncs == 1);
    assert_int_equal(current(true), 2);
    assert_true(writes == 1 && syncs == 2);
}

TEST(a_repeat_after_a_failed_sync_writes_again_and_spares_the_previous_value)
{
    assert_true(move(0, 1) == 0 && move(1, 2) == 0);
    syncs_to_fail = 1;
    assert_int_equal(move(2, 3), HOST_FAILED);
    assert_contains(error.message, "I/O error");
    writes = syncs = 0;
    assert_int_equal(move(2, 3), 0);
    assert_true(writes == 1 && syncs == 1);
    flip_bit(ANCHOR, BLOCK + 50);
    assert_int_equal(current(false), 2);
}

TEST(a_write_torn_at_any_byte_leaves_one_of_the_two_values)
{
    assert_true(move(0, 1) == 0 && move(1, 2) == 0);
    struct writer before = contents_of(ANCHOR);
    assert_int_equal(move(2, 3), 0);
    struct writer after = contents_of(ANCHOR);

    for (size_t written = BLOCK; written < BLOCK + 200; written++) {
        memcpy(before.bytes, after.bytes, written);
        put_bytes(ANCHOR, before.bytes, before.size);
        assert_int_equal(current(false), memcmp(before.bytes, after.bytes, after.size) ? 2 : 3);
    }
    writer_free(&before);
    writer_free(&after);
}

TEST(an_anchor_without_a_sound_copy_points_to_adopt)
{
    assert_int_equal(move(0, 1), 0);
    flip_bit(ANCHOR, 50);
    assert_int_equal(current(false), 1);
    flip_bit(ANCHOR, BLOCK + 50);
    assert_int_equal(current(false), HOST_FAILED);
    assert_contains(error.message, ANCHOR);
    assert_contains(error.message, "sqlshield adopt");
    assert_int_equal(move(0, 1), HOST_FAILED);
}

TEST(a_deleted_or_replaced_anchor_is_noticed)
{
    const uint8_t other_id[DATABASE_ID_BYTES] = { 0xcd };
    uint8_t value[ANCHOR_BYTES];

    assert_true(move(0, 1) == 0 && rename(ANCHOR, "old") == 0);
    assert_int_equal(move(1, 2), HOST_MISSING);
    assert_true(move(0, 7) == 0 && rename("old", ANCHOR) == 0);
    assert_int_equal(current(false), 1);
    rename(ANCHOR, "home/anchors/cd000000000000000000000000000000");
    assert_int_equal(anchor_file_read(other_id, false, value, &error), HOST_FAILED);
    assert_int_equal(mkfifo(ANCHOR, 0600), 0);
    assert_int_equal(current(false), HOST_FAILED);
}

TEST(a_read_only_anchor_can_be_read)
{
    give_up_root();
    assert_int_equal(move(0, 1), 0);
    chmod(ANCHOR, 0400);
    assert_int_equal(current(true), 1);
    assert_int_equal(move(1, 2), HOST_FAILED);
    assert_contains(error.message, "permission denied");
}

/* Each racer has its own mark, so no two can both take the same step for their own. */
static void *advance(void *mark)
{
    for (int done = 0; done < MOVES_EACH;) {
        int64_t found = current(false);
        uint64_t from = found < 0 ? 0 : (uint64_t)found;
        int64_t result = move_marked(from, from + 1, *(uint8_t *)mark);

        if (found == HOST_FAILED || result == HOST_FAILED)
            return NULL;
        done += result == 0;
    }
    return mark;
}

static int advance_in_two_threads(int index)
{
    uint8_t marks[2] = { (uint8_t)(2 * index + 1), (uint8_t)(2 * index + 2) };
    pthread_t thread;
    void *theirs;

    pthread_create(&thread, NULL, advance, &marks[0]);
    void *ours = advance(&marks[1]);
    pthread_join(thread, &theirs);
    return ours && theirs;
}

TEST(racing_threads_and_processes_never_share_a_step)
{
    assert_int_equal(sum_in_processes(3, advance_in_two_threads), 3);
    assert_int_equal(current(false), 6 * MOVES_EACH);
}

static int64_t at_a_glance(void)
{
    uint8_t value[ANCHOR_BYTES];
    int64_t result = anchor_file_answer(id, ANCHOR_AT_A_GLANCE, value, &error);

    return result < 0 ? result : (int64_t)anchor_commit_number(value);
}

TEST(a_glance_sees_every_move_and_a_deletion_after_any_other_read)
{
    uint8_t value[ANCHOR_BYTES];

    assert_int_equal(at_a_glance(), HOST_MISSING);
    for (uint64_t commit = 1; commit < 4; commit++) {
        assert_int_equal(move(commit - 1, commit), 0);
        assert_int_equal(at_a_glance(), commit);
        assert_int_equal(at_a_glance(), commit);
    }
    assert_int_equal(unlink(ANCHOR), 0);
    assert_int_equal(anchor_file_answer(id, ANCHOR_AS_IT_IS, value, &error), HOST_MISSING);
    assert_int_equal(at_a_glance(), HOST_MISSING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_glance_sees_every_move_and_a_deletion_after_any_other_read),
        HOME_TEST(an_anchor_is_created_once_and_moves_only_forward_from_its_value),
        HOME_TEST(a_move_is_one_write_and_one_sync_and_a_read_is_neither),
        HOME_TEST(a_repeat_after_a_failed_sync_writes_again_and_spares_the_previous_value),
        HOME_TEST(a_write_torn_at_any_byte_leaves_one_of_the_two_values),
        HOME_TEST(an_anchor_without_a_sound_copy_points_to_adopt),
        HOME_TEST(a_deleted_or_replaced_anchor_is_noticed),
        HOME_TEST(a_read_only_anchor_can_be_read),
        HOME_TEST(racing_threads_and_processes_never_share_a_step),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
