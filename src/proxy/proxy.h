/* proxy.h (untrusted): PostgreSQL's protocol, version 3, in front of a server. It runs on the user's machine,
 * as that user, so the enclave never parses it. Whoever knows its password has that user's rights. */
#pragma once

#include "client/login.h"
#include "proxy/door.h"

struct proxy_settings {
    const char *url;
    struct login login;
    struct pg_door door;
    uint64_t connections, login_milliseconds;
};

/* Until SIGTERM or Ctrl-C. It reports its own failures. */
ss_status run_proxy(struct proxy_settings *settings);
