/* ledger_members.h (keeper): checks the URLs and TLS files that were given for etcd. */
#pragma once

#include "keeper/ledger.h"
#include "link/url.h"

enum {
    MEMBERS_MAX = 16
};

/* Gives each URL as SCHEME://HOST:PORT. */
ss_status members_check(const struct ledger_settings *settings, struct url_text urls[MEMBERS_MAX],
                        struct ss_error *error);
