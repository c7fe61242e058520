/* temporary_home.h: runs a test in a folder of its own, with SQLSHIELD_HOME at `home` inside it. */
#pragma once

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/disk.h"
#include "support/testing.h"

#define HOME_TEST(name) cmocka_unit_test_setup_teardown(name, enter_temporary_folder, remove_temporary_folder)

/* The result lasts until the next call. */
static inline const char *absolute(const char *name)
{
    static char path[PATH_MAX];
    char folder[PATH_MAX];

    assert_non_null(getcwd(folder, sizeof folder));
    assert_true(format_path(path, "%s/%s", folder, name));
    return path;
}

static inline void use_home(const char *name)
{
    assert_int_equal(setenv("SQLSHIELD_HOME", absolute(name), 1), 0);
}

static inline int enter_temporary_folder(void **state)
{
    *state = strdup(P_tmpdir "/sqlshield-test-XXXXXX");
    if (!mkdtemp(*state) || chdir(*state) != 0)
        return -1;
    use_home("home");
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int remove_temporary_folder(void **state)
{
    int failed = seteuid(getuid()) || chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return failed;
}

/* Modes mean nothing to root, so this hands the folder to another user for the rest of the test. */
static inline void give_up_root(void)
{
    const uid_t nobody = 65534;

    if (geteuid() == 0)
        assert_true(chown(".", nobody, (gid_t)-1) == 0 && seteuid(nobody) == 0);
}

static inline void put_bytes(const char *path, const void *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    assert_true(file >= 0 && write_at(file, bytes, size, 0));
    close(file);
}

static inline void put_text(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

static inline struct writer contents_of(const char *path)
{
    struct writer contents = { 0 };

    assert_true(read_file(path, SIZE_MAX / 4, &contents));
    return contents;
}

static inline void assert_file_holds(const char *path, const char *text)
{
    struct writer contents = contents_of(path);

    assert_string_equal(contents.bytes, text);
    writer_free(&contents);
}

static inline void flip_bit(const char *path, size_t offset)
{
    struct writer contents = contents_of(path);

    assert_in_range(offset, 0, contents.size - 1);
    contents.bytes[offset] ^= 1;
    put_bytes(path, contents.bytes, contents.size);
    writer_free(&contents);
}

static inline struct stat status_of(const char *path)
{
    struct stat status;

    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static inline size_t count_files(const char *pattern)
{
    glob_t found = { 0 };
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

/* Runs `work` in that many processes at once, and returns the sum of their results. */
static inline int sum_in_processes(int count, int (*work)(int index))
{
    int sum = 0, status, gate[2];
    char byte;

    assert_int_equal(pipe(gate), 0);
    for (int i = 0; i < count; i++)
        if (fork() == 0)
            _exit(close(gate[1]) == 0 && read(gate[0], &byte, 1) == 0 ? work(i) : 255);
    close(gate[0]);
    close(gate[1]);
    for (int i = 0; i < count; i++) {
        assert_true(wait(&status) > 0 && WIFEXITED(status));
        sum += WEXITSTATUS(status);
    }
    return sum;
}
