/* channel.h (untrusted): TLS 1.3 from a client to a server's enclave, over any link. */
#pragma once

#include "channel/trust.h"
#include "transport/transport.h"

/* Connects to the trust's URL. The `identity`, which may be NULL, is shown only to a server that the trust
 * has accepted. The time limit goes on running until it is lifted, so that it covers the login too. */
ss_status channel_open(struct trust *trust, EVP_PKEY *identity, int milliseconds, struct transport **channel,
                       struct ss_error *error);
void channel_lift_time_limit(struct transport *channel);
