/* proxied.h (untrusted): the proxy suite. One server answers the same prepared point select over TCP, for its
 * own client and for libpq behind `sqlshield proxy`. */
#pragma once

#include "bench/server/server.h"

ss_status proxy_suite_run(struct server_plan *plan, const char *folder, struct report *report,
                          struct ss_error *error);
