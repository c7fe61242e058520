#include "fuzz/support/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <linux/landlock.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "console/interrupt.h"
#include "host/disk.h"

enum {
    DESCRIPTORS_COUNTED = 64,
    EVERY_ACCESS = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1,
    READING = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE
};

static char start[PATH_MAX], folder[PATH_MAX];
static unsigned descriptors;

static void allow(int rules, const char *path, uint64_t access)
{
    struct landlock_path_beneath_attr rule = { access, open(path, O_PATH) };

    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

/* The sanitizers read the program, its libraries and /proc/self. */
static bool confine_files(void)
{
    struct landlock_ruleset_attr handled = { .handled_access_fs = EVERY_ACCESS };
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    if (rules < 0)
        return false;
    allow(rules, start, EVERY_ACCESS);
    allow(rules, "/dev/null", LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE);
    allow(rules, "/usr", READING);
    allow(rules, "/etc/ld.so.cache", READING);
    allow(rules, "/proc/self/exe", READING);
    allow(rules, "/proc/self", READING | LANDLOCK_ACCESS_FS_READ_DIR);

    bool is_confined =
        !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !syscall(SYS_landlock_restrict_self, rules, 0);

    close(rules);
    return is_confined;
}

void sandbox_prepare(void)
{
    char home[PATH_MAX];

    require(getcwd(start, sizeof start) && format_path(folder, "%s/sandbox", start) &&
            format_path(home, "%s/home", folder) && freopen("/dev/null", "r", stdin));
    require(!setenv("SQLSHIELD_HOME", home, 1) && !setenv("TMPDIR", folder, 1));
    require(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 64 * MIB, 64 * MIB }));
    signal(SIGXFSZ, SIG_IGN);

    bool is_confined = confine_files();
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    require(is_confined && "fuzzing needs a kernel with Landlock");
#else
    (void)is_confined; /* the corpus names nothing outside */
#endif
}

static unsigned count_descriptors(void)
{
    unsigned count = 0;

    for (int file = 0; file < DESCRIPTORS_COUNTED; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void sandbox_enter(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    require(!mkdir(folder, 0700) && !chdir(folder));
    descriptors = count_descriptors();
    interrupt_clear();
}

void sandbox_leave(void)
{
    fflush(stdout);
    clearerr(stdout);
    interrupt_watch(NULL);
    require(!chdir(start) && count_descriptors() == descriptors);
}

void sandbox_put(const char *name, struct reader bytes)
{
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    require(file >= 0 && write_at(file, bytes.next, bytes.left, 0) && !close(file));
}

void sandbox_interrupt(void)
{
    struct sigaction action;

    if (!sigaction(SIGINT, NULL, &action) && action.sa_handler != SIG_DFL)
        raise(SIGINT);
}

/* The linker sends each call that could reach past the sandbox to one of these, and each sync to the last. */
int refuse_with_errno(void);
void *refuse_with_null(void);
int refuse_with_code(void);
int pretend_success(void);

int refuse_with_errno(void)
{
    errno = EPERM;
    return -1;
}

void *refuse_with_null(void)
{
    errno = EPERM;
    return NULL;
}

int refuse_with_code(void)
{
    return EPERM;
}

int pretend_success(void)
{
    return 0;
}
