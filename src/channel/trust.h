/* trust.h (untrusted): which server a client accepts: the one with the pinned key, which must also meet the
 * policy if there is one. A quote alone names the program and not the database, whose key its host may hold.
 */
#pragma once

#include "attest/attest.h"
#include "channel/identity.h"
#include "link/url.h"

enum pin_source {
    PIN_NONE,
    PIN_GIVEN,
    PIN_KNOWN, /* from the home */
};

struct trust {
    struct url url;
    struct policy *policy;
    bool only_claims; /* it sends no data, so the policy can stand in for a missing pin */
    enum pin_source pin_source;
    uint8_t pin[FINGERPRINT_BYTES];
    uint8_t fingerprint[FINGERPRINT_BYTES]; /* of the server that was accepted */
};

/* The home stands in for a `server_key` or a `policy_path` that is NULL. Free it after a failure too. */
ss_status trust_load(struct trust *trust, const struct url *url, const char *server_key,
                     const char *policy_path, struct ss_error *error);
void trust_free(struct trust *trust);

/* SS_REFUSED says why not. That the peer holds the certificate's key is for TLS to prove. */
ss_status trust_accept(struct trust *trust, X509 *certificate, struct ss_error *error);

/* After a login: keeps a given pin in the home. `notice` is "" if it was there already. */
void trust_remember(const struct trust *trust, char notice[SS_MESSAGE_MAX]);
