/* open.h (untrusted): which database the shell has open. */
#pragma once

#include "shell/state.h"

/* Opens `target`, which may be NULL, and only then closes the database that the shell had, if any. If the
 * new one does not open, the old one stays. */
ss_status switch_database(struct shell *shell, const char *target, const struct client_options *options);
/* At the shell's end, after work that ended with `status`. Returns the worse of that and the closing's. */
ss_status leave_database(struct shell *shell, ss_status status);
