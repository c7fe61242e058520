/* shell.h (untrusted): the SQL shell, a client that reads and prints as sqlite3 does. */
#pragma once

#include <stdio.h>

/* Returns the exit status. */
int shell_main(int argc, char **argv);
void shell_usage(FILE *out);
