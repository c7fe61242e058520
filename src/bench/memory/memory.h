/* memory.h (untrusted): the suites that are a list of sizes: micro, speedtest1 and epc. */
#pragma once

#include "bench/measure.h"
#include "bench/output/report.h"

ss_status memory_suite_run(struct plan *plan, struct report *report, struct ss_error *error);
