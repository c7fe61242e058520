/* plain.h (untrusted): the baseline of a server. It is the host's SQLite on a plain file, behind the same
 * hub, frames and client as sqlshield, with no enclave, TLS, login or limits. */
#pragma once

#include "client/client.h"
#include "hub/hub.h"

/* It answers PREPARE, EXECUTE and FINISH, and sends all of a result at once. NULL if memory runs out. */
struct hub_engine *plain_engine_create(const char *path, struct board *board);

ss_status plain_client_open(const char *url, struct client **client, struct ss_error *error);
