/* dispatch.h (untrusted): runs a command with its parsed line, or answers with its help or a usage error. */
#pragma once

#include "arguments/command_line.h"

struct operation {
    struct syntax syntax;
    int (*run)(const struct command_line *line); /* returns the exit status */
};

/* argv[0] is the operation's name. Returns the exit status. */
int run_operation(const struct operation *operation, char **argv);
/* Prints the complaint and the synopsis, and returns EXIT_USAGE. */
int report_misuse(const struct syntax *syntax, const char *format, ...) __attribute__((format(printf, 2, 3)));
