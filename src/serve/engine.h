/* engine.h (untrusted): the enclave's server, as the hub's engine. Failures are printed where they are met.
 */
#pragma once

#include "hub/hub.h"

struct enclave_engine {
    struct hub_engine engine;
    _Atomic ss_status failure; /* the first */
    bool lacks_keeper;
};

/* Once a database has been handed over. Any failure of the running engine but a violation sends the process a
 * SIGTERM: after a violation it goes on, to tell the clients. */
ss_status engine_start(struct enclave_engine *engine, struct board *board);
/* Closes the database, whether or not the engine was started. Returns its first failure. */
ss_status engine_stop(struct enclave_engine *engine);
