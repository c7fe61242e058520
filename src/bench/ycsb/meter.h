/* meter.h (untrusted): how much processor time a server's workers spend inside the enclave. It is their own
 * clocks' time, so a worker that loses its core is not charged for the wait. */
#pragma once

#include "hub/hub.h"

/* Once, before the servers are forked. They all add to one count, so load one of them at a time. */
ss_status meter_create(struct ss_error *error);
/* In a server's process. */
struct hub_engine *meter_wrap(struct hub_engine *engine);
double meter_seconds(void);
