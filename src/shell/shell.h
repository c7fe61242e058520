/* shell.h (untrusted): the SQL shell, a client that reads and prints as sqlite3 does. */
#pragma once

#include <stdio.h>

/* Returns the exit status. */
int shell_main(int argc, char **argv);
/* `meant` is a command for which argv[1] could be a typo, or NULL. A run that can only fail suggests it, and
 * makes no database. */
int shell_main_unless_typo(int argc, char **argv, const char *meant);
void shell_usage(FILE *out);
