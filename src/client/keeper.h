/* keeper.h (untrusted): what a client can learn of a database's keeper. */
#pragma once

#include "client/client.h"

struct keeper_info {
    struct keeping keeping; /* its name is "" if there is no keeper */
    bool attests;
};

/* Of a database in a file or on a server. A server that is older than keepers has none. */
ss_status client_describe_keeper(struct client *client, struct keeper_info *keeper);

/* Starts an enclave, which fetches the notes (keeper/notes.h) of a database that need not open. The caller
 * frees them, after a failure too. */
ss_status fetch_keeper_notes(const struct keeping *keeping, struct writer *notes, struct ss_error *error);
