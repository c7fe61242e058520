/* kept.h (untrusted): the keeper suite. The same clients commit to, and select from, a server whose anchor is
 * a file and one whose anchor is at a keeper on loopback. */
#pragma once

#include "bench/server/server.h"

/* Works in a temporary folder inside `folder`, as scratch_enter describes. */
ss_status keeper_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error);
