/* standing.h (untrusted): what a contender did in its rounds. */
#pragma once

#include "bench/server/load.h"
#include "bench/server/server.h"

void standing_add(struct server_standing *standing, unsigned round, struct tally tally);
/* Adds its time, requests and rates to a run, and returns the rates. */
struct spread standing_record(struct record *run, const struct server_standing *standing, unsigned rounds);
