/* settler.h (untrusted): the thread that bounds what PRAGMA synchronous=NORMAL can lose. The enclave has no
 * clock or thread of its own, so this one has it settle its waiting commits every SETTLE_PERIOD_MS. */
#pragma once

#include "common/status.h"

enum {
    SETTLE_PERIOD_MS = 250
};

struct settler;

ss_status settler_start(struct settler **settler, struct ss_error *error);
/* Waits for a call that is under way, but not for the next. NULL is allowed. */
void settler_stop(struct settler *settler);
