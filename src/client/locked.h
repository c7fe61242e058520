/* locked.h (untrusted): the requests on a database's policy, and on one that is locked. */
#pragma once

#include "client/client.h"
#include "common/approval.h"
#include "common/shares.h"

/* One owner's claim of a database that is to be locked. */
ss_status client_claim_locked(struct client *client, uint8_t threshold);
/* Into an empty writer, which is the caller's to free whatever the result. */
ss_status client_read_policy(struct client *client, struct writer *text);
ss_status client_apply(struct client *client, const char *change, const struct approval *approvals,
                       size_t count);
/* The caller wipes it. */
ss_status client_read_share(struct client *client, struct share *share);
