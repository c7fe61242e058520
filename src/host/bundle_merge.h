/* bundle_merge.h (untrusted): puts a bundle's files into the home, and overwrites nothing. */
#pragma once

#include "common/cursor.h"
#include "host/bundle.h"

/* `files` is a run of two strings each: a path within the home, and the contents. SS_INVALID, before anything
 * is written, if it is malformed or a path could lead out of the home. */
ss_status bundle_merge(struct reader files, struct bundle_report *report, struct ss_error *error);

void bundle_count_file(struct bundle_report *report, const char *name);
