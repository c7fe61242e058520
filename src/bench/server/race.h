/* race.h (untrusted): threads that start together, and each repeat a request until the time is up. */
#pragma once

#include "common/status.h"

struct tally {
    uint64_t requests;
    double seconds;
};

typedef ss_status race_request(void *context, unsigned runner, struct ss_error *error);

/* Each runner makes at least one. */
ss_status race_run(race_request *request, void *context, unsigned runners, double seconds,
                   struct tally *tally, struct ss_error *error);
