/* serve.h (untrusted): hands a file that was opened for PURPOSE_SERVE to this process's server. */
#pragma once

#include "client/users.h"

struct serve_request {
    struct server_limits limits;
    bool is_for_absent_owners;
    const struct user_info *owners; /* only their names and keys count */
    size_t owner_count;
};

/* After a success the client has no database, and ecall_server_stop is what closes it. */
ss_status client_serve(struct client *client, const struct serve_request *request, struct served *served);
