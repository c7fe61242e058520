/* system.c (untrusted): .cd, .shell and .bench, which act on the client's machine. */
#include <errno.h>
#include <spawn.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "console/interrupt.h"
#include "host/real_path.h"
#include "shell/commands.h"

/* Keys and anchors must stay where they are when the folder changes. */
static ss_status pin_folders(void)
{
    static const char *const variables[] = { "SQLSHIELD_HOME", "HOME", "TMPDIR" };
    char path[PATH_MAX];
    struct ss_error error;

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folder = getenv(variables[i]);

        if (!folder || !folder[0] || folder[0] == '/')
            continue;
        if (real_path(folder, path, &error))
            return report_error(&error);
        if (setenv(variables[i], path, true) != 0)
            return report_no_memory();
    }
    return SS_OK;
}

ss_status command_cd(struct shell *shell, char **arguments)
{
    ss_status status = pin_folders();

    (void)shell;
    if (status == SS_OK && chdir(arguments[0]) != 0)
        return report_failure(SS_HOST, "cannot change to the folder \"%s\": %s", arguments[0],
                              strerror(errno));
    return status;
}

/* The words are the user's own command line. They are joined, and a failure is told, as in sqlite3. */
ss_status command_shell(struct shell *shell, char **arguments)
{
    sqlite3_str *line = sqlite3_str_new(NULL);

    for (; *arguments; arguments++)
        sqlite3_str_appendf(line, strchr(*arguments, ' ') ? "\"%s\" " : "%s ", *arguments);

    char *command = sqlite3_str_finish(line);

    if (!command)
        return report_no_memory();
    command[strlen(command) - 1] = '\0';
    fflush(shell->output.file);

    int outcome = system(command); /* NOLINT(cert-env33-c): the user asked for this command */

    sqlite3_free(command);
    if (outcome)
        report("System command returns %d", outcome);
    return SS_OK;
}

/* Returns an error number. */
static int spawn_self(pid_t *child, char **argv, FILE *out)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);

    if (failure)
        return failure;
    fflush(out);
    if (!(failure = posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO)))
        failure = posix_spawn(child, "/proc/self/exe", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static ss_status await_benchmark(pid_t child)
{
    int outcome = 0;

    while (waitpid(child, &outcome, 0) < 0 && errno == EINTR)
        kill(child, SIGINT);
    if (interrupt_pending())
        return report_interrupted();
    if (WIFSIGNALED(outcome))
        return report_failure(SS_HOST, "the benchmark ended: %s", strsignal(WTERMSIG(outcome)));
    return WEXITSTATUS(outcome) ? SS_INVALID : SS_OK; /* it has said why */
}

/* In a process of its own, which has its own enclaves and never sees the open database. */
ss_status command_bench(struct shell *shell, char **arguments)
{
    char program[] = "sqlshield", command[] = "bench", suite[] = "micro", quick[] = "--quick";
    char *argv[BENCH_ARGUMENTS_MAX + 3] = { program, command, suite, quick };
    pid_t child = 0;

    for (size_t i = 0; arguments[i]; i++) {
        argv[i + 2] = arguments[i];
        argv[i + 3] = NULL;
    }

    int failure = spawn_self(&child, argv, shell->output.file);

    return failure ? report_failure(SS_HOST, "cannot start the benchmark: %s", strerror(failure))
                   : await_benchmark(child);
}
