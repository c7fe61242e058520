#include "bench/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/settings.h"
#include "host/disk.h"

enum {
    OPEN_FOLDERS_MAX = 8
};

static bool lies_under(const char *path, const char *mount_point)
{
    size_t length = strlen(mount_point);

    return length == 1 || (strncmp(path, mount_point, length) == 0 && path[length] == '/');
}

/* Of two mounts on one point, the later hides the earlier. */
static void name_file_system(struct scratch *scratch)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    size_t deepest = 0;

    snprintf(scratch->file_system, sizeof scratch->file_system, "unknown");
    for (const struct mntent *mount = NULL; mounts && (mount = getmntent(mounts));) {
        if (strlen(mount->mnt_dir) < deepest || !lies_under(scratch->path, mount->mnt_dir))
            continue;
        deepest = strlen(mount->mnt_dir);
        snprintf(scratch->file_system, sizeof scratch->file_system, "%.*s",
                 (int)strspn(mount->mnt_type, "abcdefghijklmnopqrstuvwxyz0123456789._-"), mount->mnt_type);
    }
    if (mounts)
        endmntent(mounts);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_folder(const char *path)
{
    if (nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
        fprintf(stderr, "sqlshield bench: cannot remove %s: %s\n", path, strerror(errno));
}

/* A signal that is ignored, as under nohup, stays so. */
static void choose_signals(sigset_t *signals)
{
    static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
    struct sigaction action;

    signal(SIGCHLD, SIG_DFL);
    sigemptyset(signals);
    sigaddset(signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(signals, fatal[i]);
}

/* Returns a wait status: the worker's, or that of a death by the signal which came first. */
static int await_worker(pid_t worker, const sigset_t *signals)
{
    int status = 0;

    while (waitpid(worker, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);

        if (number > 0 && number != SIGCHLD) {
            kill(worker, SIGKILL);
            return W_EXITCODE(0, number);
        }
    }
    return status;
}

/* As a subreaper it also outlives the worker's children, so nothing is still writing to the folder. */
static _Noreturn void supervise(pid_t worker, const char *path, const sigset_t *signals)
{
    int status = await_worker(worker, signals);

    while (wait(NULL) > 0)
        ;
    remove_folder(path);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_ERROR);
}

static ss_status make_and_fork(struct scratch *scratch, const char *parent, const sigset_t *signals,
                               struct ss_error *error)
{
    char real[PATH_MAX];

    if (!realpath(parent, real) || !format_path(scratch->path, "%s/sqlshield-bench-XXXXXX", real) ||
        !mkdtemp(scratch->path))
        return disk_fail(error, "make a folder in", parent);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t worker = fork();
    if (worker > 0)
        supervise(worker, scratch->path, signals);
    if (worker < 0) {
        disk_fail(error, "start a process for", scratch->path);
        remove_folder(scratch->path);
        return SS_HOST;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return SS_OK;
}

ss_status scratch_enter(struct scratch *scratch, const char *parent, struct ss_error *error)
{
    char home[PATH_MAX];
    sigset_t signals, before;

    choose_signals(&signals);
    sigprocmask(SIG_BLOCK, &signals, &before);

    ss_status status = make_and_fork(scratch, parent, &signals, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (status)
        return status;
    if (!format_path(home, "%s/home", scratch->path) || setenv("SQLSHIELD_HOME", home, true) != 0 ||
        setenv("SQLITE_TMPDIR", scratch->path, true) != 0)
        return disk_fail(error, "set up a home in", scratch->path);
    name_file_system(scratch);
    return SS_OK;
}

ss_status scratch_check_room(const struct scratch *scratch, uint64_t bytes, struct ss_error *error)
{
    struct statvfs disk;

    if (statvfs(scratch->path, &disk) != 0)
        return disk_fail(error, "find the free space of", scratch->path);

    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (free_bytes < bytes)
        return ss_fail(error, SS_HOST,
                       "this takes %s of disk and %s is free: choose another disk with --dir, or less work "
                       "with --only or --quick",
                       format_size(bytes).text, format_size(free_bytes).text);
    return SS_OK;
}
