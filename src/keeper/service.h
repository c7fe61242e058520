/* service.h (keeper): the running keeper: its listeners, and a thread for each connection. */
#pragma once

#include "attest/attest.h"
#include "keeper/ledger.h"
#include "keeper/whereabouts.h"

/* Until SIGTERM or Ctrl-C. Call it before there is a second thread. `policy` may be NULL. */
ss_status keeper_service_run(struct ledger *ledger, const struct policy *policy, struct keeper_urls urls,
                             struct ss_error *error);
