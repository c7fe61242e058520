/* The OCALLs for a database's file, its log and its locks. */
#include <signal.h>
#include <sys/resource.h>

#include "common/host_calls.h"
#include "host/process.h"
#include "sqlshield_u.h"
#include "support/temporary_home.h"

static int64_t open_file(const char *path, bool to_write)
{
    int64_t result;

    ocall_file_open(path, to_write, &result);
    return result;
}

static int64_t new_database(void)
{
    put_text("a.db", "");
    return open_file("a.db", true);
}

static int64_t call(int64_t file, enum file_call which, uint64_t argument)
{
    int64_t result;

    ocall_file_call(file, which, argument, &result);
    return result;
}

static int64_t write_text_at(int64_t file, uint64_t offset, const char *text)
{
    int64_t result;

    ocall_file_write(file, offset, (const uint8_t *)text, strlen(text), &result);
    return result;
}

static void assert_fails(int64_t result, enum host_result expected, const char *part)
{
    char text[SS_MESSAGE_MAX];

    assert_int_equal(result, expected);
    ocall_last_failure(text, sizeof text);
    assert_contains(text, part);
}

TEST(bytes_past_four_gibibytes_are_written_read_and_cut)
{
    const uint64_t far = UINT64_C(5) << 30;
    int64_t file = new_database(), result;
    uint8_t bytes[8];

    assert_int_equal(write_text_at(file, far, "hello"), 0);
    assert_int_equal(call(file, FILE_SYNC, 0), 0);
    assert_int_equal(call(file, FILE_SIZE, 0), far + 5);
    ocall_file_read(file, far + 1, bytes, sizeof bytes, &result);
    assert_int_equal(result, 4);
    assert_memory_equal(bytes, "ello", 4);
    assert_int_equal(call(file, FILE_TRUNCATE, 3), 0);
    assert_int_equal(call(file, FILE_SIZE, 0), 3);
    assert_true(fcntl((int)file, F_GETFD) & FD_CLOEXEC);
    assert_int_equal(call(file, FILE_CLOSE, 0), 0);
    assert_fails(call(file, FILE_SIZE, 0), HOST_FAILED, "not open");
    assert_fails(write_text_at(STDOUT_FILENO, 0, "x"), HOST_FAILED, "not open");
    assert_fails(call(-1, FILE_SIZE, 0), HOST_FAILED, "not open");
}

TEST(what_is_no_file_is_named_as_such)
{
    assert_true(mkdir("folder", 0700) == 0 && mkfifo("fifo", 0600) == 0);
    for (int to_write = 0; to_write < 2; to_write++) {
        assert_fails(open_file("none", to_write), HOST_MISSING, "none");
        assert_fails(open_file("folder", to_write), HOST_FAILED, "folder: it is a folder");
        assert_fails(open_file("fifo", to_write), HOST_FAILED, "fifo: it is not a regular file");
    }
}

TEST(a_read_only_file_can_be_read_and_locked_for_reading)
{
    give_up_root();
    put_text("a.db", "data");
    chmod("a.db", 0400);
    int64_t file = open_file("a.db", true);

    assert_int_equal(call(file, FILE_IS_WRITABLE, 0), 0);
    assert_int_equal(call(file, FILE_LOCK_READ, 3), 0);
    assert_int_equal(call(file, FILE_SYNC, 0), 0);
    assert_fails(write_text_at(file, 0, "x"), HOST_FAILED, "reading only");
    assert_fails(call(file, FILE_LOCK_WRITE, 0), HOST_FAILED, "reading only");
    assert_fails(call(file, FILE_OPEN_LOG, 1), HOST_FAILED, "reading only");
    chmod("a.db", 0);
    assert_fails(open_file("a.db", true), HOST_FAILED, "a.db: permission denied");
}

TEST(the_file_size_limit_is_an_error)
{
    struct rlimit limit;
    int64_t file = new_database();

    host_harden_process();
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2, limit.rlim_max });
    int64_t result = write_text_at(file, 0, "hello");
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_fails(result, HOST_FAILED, "ulimit -f");
}

TEST(a_closed_standard_stream_never_becomes_the_database)
{
    int input = dup(STDIN_FILENO);

    close(STDIN_FILENO);
    int64_t file = new_database();
    dup2(input, STDIN_FILENO);
    assert_true(file > STDERR_FILENO);
}

TEST(the_log_lies_beside_the_real_file_with_its_permissions)
{
    put_text("real.db", "");
    assert_true(chmod("real.db", 0666) == 0 && symlink("real.db", "link.db") == 0);
    int64_t file = open_file("link.db", true);

    assert_int_equal(call(file, FILE_OPEN_LOG, 0), HOST_MISSING);
    int64_t log = call(file, FILE_OPEN_LOG, 1);
    assert_int_equal(status_of("real.db-log").st_mode & 0777, 0666);
    assert_int_equal(write_text_at(log, 0, "record"), 0);
    assert_int_equal(call(file, FILE_SYNC_FOLDER, 0), 0);
    assert_int_equal(call(call(file, FILE_OPEN_LOG, 1), FILE_SIZE, 0), 6);
    assert_fails(call(log, FILE_LOCK_WRITE, 0), HOST_FAILED, "does not apply");
    for (int i = 0; i < 2; i++)
        assert_int_equal(call(file, FILE_REMOVE_LOG, 0), 0);
    assert_int_equal(call(log, FILE_SIZE, 0), 0);
}

TEST(a_link_in_place_of_the_log_is_not_followed)
{
    int64_t file = new_database();

    assert_int_equal(symlink("other", "a.db-log"), 0);
    assert_fails(call(file, FILE_OPEN_LOG, 1), HOST_FAILED, "symbolic link");
    assert_int_equal(count_files("other"), 0);
    put_text("other", "kept");
    assert_fails(call(file, FILE_OPEN_LOG, 0), HOST_FAILED, "symbolic link");
}

TEST(a_moved_or_replaced_file_is_not_in_place)
{
    int64_t file = new_database();

    assert_int_equal(call(file, FILE_IS_IN_PLACE, 0), 1);
    rename("a.db", "b.db");
    assert_int_equal(call(file, FILE_IS_IN_PLACE, 0), 0);
    put_text("a.db", "");
    assert_int_equal(call(file, FILE_IS_IN_PLACE, 0), 0);
    rename("b.db", "a.db");
    assert_int_equal(call(file, FILE_IS_IN_PLACE, 0), 1);
}

TEST(only_other_handles_at_earlier_checkpoints_are_older_readers)
{
    int64_t writer = new_database(), reader = open_file("a.db", false);

    assert_int_equal(call(writer, FILE_LOCK_READ, 1), 0);
    assert_int_equal(call(writer, FILE_LOCK_WRITE, 0), 0);
    assert_int_equal(call(reader, FILE_LOCK_READ, 5), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, 0), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, 5), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, 6), 1);
    assert_int_equal(call(reader, FILE_HAS_OLDER_READERS, 2), 1);
    assert_int_equal(call(reader, FILE_LOCK_READ, 6), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, 6), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, UINT64_MAX), 1);
    assert_int_equal(call(reader, FILE_UNLOCK_READ, 0), 0);
    assert_int_equal(call(writer, FILE_HAS_OLDER_READERS, UINT64_MAX), 0);
    assert_int_equal(call(writer, FILE_UNLOCK_WRITE, 0), 0);
    assert_int_equal(call(reader, FILE_HAS_OLDER_READERS, 2), 1);
}

TEST(the_write_lock_names_its_holder_and_ends_with_it)
{
    int64_t file = new_database();
    char holder[64];
    int status;
    pid_t child = fork();

    if (child == 0)
        _exit(call(open_file("a.db", true), FILE_LOCK_WRITE, 0) != 0 || raise(SIGSTOP));
    waitpid(child, &status, WUNTRACED);
    int64_t result = call(file, FILE_LOCK_WRITE, 0);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    snprintf(holder, sizeof holder, "a.db is being written by process %d (test_host_files, user ", child);
    assert_fails(result, HOST_BUSY, holder);

    int64_t second = open_file("a.db", true);
    assert_int_equal(call(file, FILE_LOCK_WRITE, 0), 0);
    assert_int_equal(call(open_file("a.db", true), FILE_CLOSE, 0), 0);
    assert_int_equal(call(second, FILE_LOCK_WRITE, 0), HOST_BUSY);
    assert_int_equal(call(file, FILE_UNLOCK_WRITE, 0), 0);
    assert_int_equal(call(second, FILE_LOCK_WRITE, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(bytes_past_four_gibibytes_are_written_read_and_cut),
        HOME_TEST(what_is_no_file_is_named_as_such),
        HOME_TEST(a_read_only_file_can_be_read_and_locked_for_reading),
        HOME_TEST(the_file_size_limit_is_an_error),
        HOME_TEST(a_closed_standard_stream_never_becomes_the_database),
        HOME_TEST(the_log_lies_beside_the_real_file_with_its_permissions),
        HOME_TEST(a_link_in_place_of_the_log_is_not_followed),
        HOME_TEST(a_moved_or_replaced_file_is_not_in_place),
        HOME_TEST(only_other_handles_at_earlier_checkpoints_are_older_readers),
        HOME_TEST(the_write_lock_names_its_holder_and_ends_with_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
