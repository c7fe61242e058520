/* load.h (untrusted): clients, a thread and a connection each, that look up random rows one after another and
 * check every answer. */
#pragma once

#include "bench/server/caller.h"
#include "bench/server/race.h"

struct load;

/* Connects them, and has each make its first lookup. */
ss_status load_create(caller_opener *open, const char *url, unsigned clients, unsigned rows,
                      struct load **load, struct ss_error *error);

ss_status load_run(struct load *load, double seconds, struct tally *tally, struct ss_error *error);
/* NULL is allowed. */
void load_destroy(struct load *load);
