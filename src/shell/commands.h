/* commands.h (untrusted): the dot-commands. */
#pragma once

#include "shell/state.h"
#include "shell/words.h"

/* `line` starts with the dot, and is cut up in place. */
ss_status run_command(struct shell *shell, char *line);
/* Prints how a command is used, and returns the failure. */
ss_status report_usage(const char *name);

/* `arguments` ends with NULL, and has as many as the command's row in the table allows. */
typedef ss_status command_handler(struct shell *shell, char **arguments);

command_handler command_import;
command_handler command_mode;
command_handler command_read;
command_handler command_schema;
command_handler command_stats;
command_handler command_tables;
command_handler command_violations;

ss_status print_stats(struct shell *shell);
