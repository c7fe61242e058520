/* child.h (untrusted): processes that a benchmark starts, and that die with it. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/* As fork, from the main thread. The parent reads the child's standard output from `*output`. */
pid_t child_fork(FILE **output);
/* The first argument is the program's path. If it cannot run, the child prints why. */
_Noreturn void child_exec(const char *const *arguments);
