/* report.h (untrusted): the store suite's outcomes on standard output, for people or as JSON. */
#pragma once

#include "bench/store/contest.h"

void store_report_heading(const struct store_plan *plan);
void store_report_table(const struct store_plan *plan, const struct outcome *outcome);
void store_report_json(const struct store_plan *plan, const struct outcome *outcomes, size_t count);
