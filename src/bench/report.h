/* report.h (untrusted): measurements on standard output, for people or as JSON. */
#pragma once

#include "bench/measure.h"

void report_heading(const struct plan *plan);
void report_table(const struct plan *plan, const struct measurement *result);
void report_json(const struct plan *plan, const struct measurement *results, size_t count);
