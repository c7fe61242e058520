/* handover.h (untrusted): opens or creates a server's database, and hands it to the enclave's server.
 * Failures are printed where they are met. */
#pragma once

#include "client/keeper.h"
#include "client/local_server.h"
#include "client/maintenance.h"
#include "client/serve.h"
#include "serve/settings.h"

struct handover {
    struct server_record record; /* the caller releases it whatever the result */
    struct served served;
    enum slot_kind given_secret; /* of the key flag that opened it, unless that one needs no secret */
    bool was_unsealed;           /* or opened by the keeper's slot */
    struct keeper_info keeper;
    char home_key[PATH_MAX]; /* a key file in the home that opens it, or "" */
};

ss_status hand_over(const char *database, const struct serve_settings *settings, struct handover *handover);
