/* redirect.h (untrusted): where .output and .once have sent the results. */
#pragma once

#include <stdbool.h>

#include "common/status.h"

struct shell;

/* All zeroes is standard output. */
struct redirection {
    char *name;             /* as it was given; a command starts with '|' */
    unsigned commands_left; /* for .once: dot-commands until it ends, itself included */
    bool stdout_marked;     /* its encoding_marked, while the results go elsewhere */
};

/* Goes back to standard output, and reports what could not be written. */
ss_status redirection_end(struct shell *shell);
/* These end a .once whose turn is over. They take the outcome so far, and return it or their own failure. */
ss_status redirection_after_command(struct shell *shell, ss_status status);
ss_status redirection_after_sql(struct shell *shell, ss_status status);

/* True if a write has failed. A command that stops reading, as a pager does, only loses the rest. */
bool output_has_failed(struct shell *shell);
