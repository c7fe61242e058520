/* report.h (untrusted): what the store suite reports. */
#pragma once

#include "bench/store/store.h"

void store_report_facts(struct report *report, const struct store_plan *plan);
void store_report_contest(struct report *report, const struct store_plan *plan,
                          const struct outcome *outcome);
