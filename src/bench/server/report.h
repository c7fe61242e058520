/* report.h (untrusted): what the server suite reports. */
#pragma once

#include "bench/server/server.h"

void server_report_facts(struct report *report, const struct server_plan *plan,
                         const struct server_outcome *outcome);
void server_report_outcome(struct report *report, const struct server_plan *plan,
                           const struct server_outcome *outcome);
