/* endpoint.h (untrusted): just enough HTTP for GET /metrics, on the thread that waits for the server's end.
 * It never waits for a client, and holds a fixed number of them: a new one takes the place of the oldest. */
#pragma once

#include "hub/hub.h"

/* Returns once `stop` can be read. `listener` may be -1. */
void endpoint_run(int listener, struct hub *hub, int stop);
