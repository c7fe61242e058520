/* store.h (untrusted): the store suite, which measures databases on disk. */
#pragma once

#include "bench/output/report.h"
#include "bench/store/contest.h"

ss_status store_choose_part(struct store_plan *plan, const char *part, struct ss_error *error);
/* Works in a temporary folder inside `folder`, as scratch_enter describes. */
ss_status store_suite_run(struct store_plan *plan, const char *folder, struct report *report,
                          struct ss_error *error);
