/* report.h (untrusted): the server suite's outcome on standard output, for people or as JSON. */
#pragma once

#include "bench/server/server.h"

void server_report_heading(const struct server_plan *plan, const struct server_outcome *outcome);
void server_report_table(const struct server_plan *plan, const struct server_outcome *outcome);
void server_report_json(const struct server_plan *plan, const struct server_outcome *outcome);
