/* granted.h (untrusted): the grants suite. One server answers the same point select for an owner, and for a
 * member by each kind of grant. */
#pragma once

#include "bench/server/server.h"

ss_status grants_suite_run(const struct server_plan *plan, const char *folder, struct report *report,
                           struct ss_error *error);
