/* kv.h (untrusted): a server's key-value store (docs/kv.md). Its calls are no part of any transaction. */
#pragma once

#include "client/client.h"
#include "common/payload.h"

/* `bytes` is NULL if there is no such key. A NUL follows them, and they last until the client's next call
 * here. */
struct kv_value {
    const uint8_t *bytes;
    size_t size;
};

ss_status client_kv_put(struct client *client, const char *key, const void *value, size_t size);
/* SS_VIOLATION, which it has reported to the server's log, if the payload is not the one that was stored. */
ss_status client_kv_get(struct client *client, const char *key, struct kv_value *value);
ss_status client_kv_delete(struct client *client, const char *key, bool *was_there);

/* From now on values travel inside TLS and the enclave encrypts them, for comparison. */
void client_kv_leave_encryption_to_server(struct client *client);
