/* known_servers.h (untrusted): the home's pinned server keys, by URL. */
#pragma once

#include "channel/identity.h"
#include "link/url.h"

/* In place of any earlier one for that URL. */
ss_status known_server_remember(const struct url *url, const uint8_t fingerprint[FINGERPRINT_BYTES],
                                struct ss_error *error);
ss_status known_server_forget(const struct url *url, struct ss_error *error);
ss_status known_server_recall(const struct url *url, uint8_t fingerprint[FINGERPRINT_BYTES], bool *is_known,
                              struct ss_error *error);
