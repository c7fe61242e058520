/* report.h (untrusted): what micro and speedtest1 report. */
#pragma once

#include "bench/measure.h"
#include "bench/output/report.h"

void memory_report_case(struct report *report, const struct plan *plan, const struct measurement *result);
