/* Files that appear whole or not at all. */
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

#include "host/new_file.h"
#include "host/real_path.h"
#include "support/temporary_home.h"

static struct ss_error error;
static enum {
    HAS_ALL,
    LACKS_RENAME_FLAGS,
    LACKS_HARD_LINKS_TOO,
    FILE_SYSTEM_KINDS
} file_system;

/* These two stand in for the C library's. */
int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    errno = EINVAL;
    return file_system == HAS_ALL ? (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags) : -1;
}

int link(const char *from, const char *to)
{
    errno = EPERM;
    return file_system == LACKS_HARD_LINKS_TOO ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

static size_t temporary_files(void)
{
    return count_files(NEW_FILE_PREFIX "*");
}

TEST(publishing_takes_the_place_of_nothing_but_an_empty_file)
{
    for (file_system = HAS_ALL; file_system < FILE_SYSTEM_KINDS; file_system++) {
        unlink("file");
        assert_ok(publish_bytes("file", "one", 3, &error));
        assert_int_equal(status_of("file").st_mode & 0777, 0600);
        assert_int_equal(publish_bytes("file", "two", 3, &error), SS_BUSY);
        assert_file_holds("file", "one");
        assert_ok(replace_with_bytes("file", "", 0, &error));
        assert_ok(publish_bytes("file", "three", 5, &error));
        assert_file_holds("file", "three");
        assert_int_equal(temporary_files(), 0);
    }
    file_system = HAS_ALL;
}

/* The winner's result names it; a failure makes the sum too large. */
static int race(int index)
{
    char letter = (char)('a' + index);
    ss_status status = publish_bytes("file", &letter, 1, &error);

    return status == SS_BUSY ? 0 : status == SS_OK ? letter : 255;
}

TEST(exactly_one_racer_publishes)
{
    for (int round = 0; round < 10 * FILE_SYSTEM_KINDS; round++) {
        file_system = round % FILE_SYSTEM_KINDS;
        unlink("file");
        if (round % 2)
            put_text("file", "");
        int winner = sum_in_processes(4, race);
        assert_in_range(winner, 'a', 'd');
        assert_file_holds("file", (char[]){ (char)winner, '\0' });
    }
    file_system = HAS_ALL;
}

TEST(a_dangling_link_leads_to_its_target)
{
    char real[PATH_MAX];

    assert_true(mkdir("sub", 0700) == 0 && symlink("sub/second", "first") == 0 &&
                symlink("../sub/target", "sub/second") == 0 && symlink("loop", "loop") == 0);
    assert_ok(real_path("first", real, &error));
    assert_string_equal(real, absolute("sub/target"));
    assert_ok(publish_bytes("first", "data", 4, &error));
    assert_file_holds("sub/target", "data");
    assert_true(S_ISLNK(status_of("first").st_mode));
    assert_int_equal(real_path("loop", real, &error), SS_HOST);
    assert_int_equal(real_path("", real, &error), SS_INVALID);
}

TEST(a_destination_that_cannot_be_a_file_is_named)
{
    static const char *const cases[][2] = { { "folder", "folder: it is a folder" },
                                            { "new/", "new: it is a folder" },
                                            { "fifo", "fifo: it is not a regular file" },
                                            { "none/file", "none/file: there is no such file or folder" } };

    assert_true(mkdir("folder", 0700) == 0 && mkfifo("fifo", 0600) == 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(replace_with_bytes(cases[i][0], "x", 1, &error), SS_HOST);
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(discarding_removes_the_file_and_its_log)
{
    struct new_file file = { .descriptor = 0 };
    char log[PATH_MAX];

    new_file_discard(&file);
    assert_ok(new_file_begin(&file, "file", &error));
    format_path(log, "%s-log", file.temporary);
    put_text(log, "");
    assert_int_equal(temporary_files(), 2);
    new_file_discard(&file);
    assert_int_equal(temporary_files() + count_files("file"), 0);
    assert_int_equal(new_file_publish(&file, &error), SS_INVALID);
}

static int status_after_signal(int signal_number, sighandler_t disposition)
{
    struct new_file file;
    int status;

    if (fork() == 0) {
        signal(signal_number, disposition);
        _exit(new_file_begin(&file, "file", &error) || raise(signal_number) ||
              new_file_publish(&file, &error));
    }
    wait(&status);
    return status;
}

TEST(a_fatal_signal_leaves_nothing_and_an_ignored_one_changes_nothing)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        int status = status_after_signal(signals[i], SIG_DFL);

        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
        assert_int_equal(temporary_files() + count_files("file"), 0);
    }
    assert_int_equal(status_after_signal(SIGHUP, SIG_IGN), 0);
    assert_int_equal(count_files("file"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(publishing_takes_the_place_of_nothing_but_an_empty_file),
        HOME_TEST(exactly_one_racer_publishes),
        HOME_TEST(a_dangling_link_leads_to_its_target),
        HOME_TEST(a_destination_that_cannot_be_a_file_is_named),
        HOME_TEST(discarding_removes_the_file_and_its_log),
        HOME_TEST(a_fatal_signal_leaves_nothing_and_an_ignored_one_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
