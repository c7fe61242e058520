/* process.h (untrusted): settings for the whole process. */
#pragma once

#include "common/status.h"

/* Keeps plaintext out of core dumps, and the user's other processes out of this one's memory. Makes a write
 * past `ulimit -f` an error instead of a death. */
void host_harden_process(void);

/* A descriptor that can be read once SIGTERM, SIGINT or SIGHUP has come; under nohup, not the last. SIGPIPE
 * is ignored. Call it before there is a second thread. */
ss_status catch_stop_signals(int *descriptor, struct ss_error *error);
