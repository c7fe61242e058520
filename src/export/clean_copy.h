/* clean_copy.h (untrusted): one snapshot of a database, with nothing left of what was deleted from it. */
#pragma once

#include "client/client.h"

/* Attaches it, and names its schema. The database itself is only read. */
ss_status attach_clean_copy(struct client *client, const char **schema, struct ss_error *error);
