/* report.h (untrusted): what micro, speedtest1 and epc report: their facts, and then each size's runs. */
#pragma once

#include "bench/memory/memory.h"

void memory_report_facts(struct report *report, const struct plan *plan);
void memory_report_case(struct report *report, const struct plan *plan, const struct measurement *result);

void epc_report_facts(struct report *report, const struct plan *plan);
void epc_report_case(struct report *report, const struct plan *plan, const struct measurement *result);
