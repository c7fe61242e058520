#include "bench/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "host/disk.h"

pid_t child_fork(FILE **output)
{
    pid_t parent = getpid();
    int ends[2];

    fflush(stdout);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;

    pid_t child = (*output = fdopen(ends[0], "r")) ? fork() : -1;

    if (child == 0 &&
        (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(ends[1], STDOUT_FILENO) < 0))
        _exit(EXIT_ERROR);
    close_quietly(ends[1]);
    if (child < 0 && *output)
        fclose(*output);
    return child;
}

void child_exec(const char *const *arguments)
{
    execv(arguments[0], (char *const *)arguments);
    dprintf(STDOUT_FILENO, "%s", strerror(errno));
    _exit(EXIT_ERROR);
}
