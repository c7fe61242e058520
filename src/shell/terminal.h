/* terminal.h (untrusted): the interactive shell. */
#pragma once

#include "shell/state.h"

/* Greets, then prompts until the user leaves or the shell has to stop. */
void run_terminal(struct shell *shell);
