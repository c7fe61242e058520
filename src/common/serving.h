/* serving.h (both sides): what a server is started with, and who may use it. The numbers are stored or travel
 * on the wire, so they never change. */
#pragma once

#include <stdint.h>

enum {
    PUBLIC_KEY_BYTES = 32, /* Ed25519 */
    USER_NAME_BYTES_MAX = 64,
    USERS_MAX = 1000,
    PASSWORD_BYTES_MAX = 1024,
    CONNECTIONS_MAX = 960, /* the other links are for clients that are logging in, or being refused */
    WORKERS_MAX = 8,
    QUOTE_BYTES_MAX = 32 * 1024,
    SGX_TARGET_INFO_BYTES = 512,
    SGX_REPORT_BYTES = 432
};

#define KV_POOL_BYTES_MAX ((uint64_t)256 << 30)

/* Reader, writer and owner may each do all that those before it may. */
enum role {
    ROLE_NONE = 0, /* a recovery key's session, which only manages users */
    ROLE_READER = 1,
    ROLE_WRITER = 2,
    ROLE_OWNER = 3,
    ROLE_MEMBER = 4, /* has only what is granted */
    ROLE_LAST = ROLE_MEMBER
};

enum credential_kind {
    CREDENTIAL_KEY = 1,
    CREDENTIAL_PASSWORD = 2,
    CREDENTIAL_RECOVERY_KEY = 3, /* only to log in */
};

/* Times are in milliseconds. None may be 0. */
struct server_limits {
    uint64_t connections;
    uint64_t workers; /* the threads that the host will send in */
    uint64_t message_bytes;
    uint64_t session_memory_bytes;
    uint64_t handshake_time;
    uint64_t statement_time;
    uint64_t idle_transaction_time;
    uint64_t kv_pool_bytes;
};

/* The extensions of a server's certificate (docs/protocol.md). */
#define OID_SERVER_KEY "2.25.168542378997554000557538265609322958142.1"
#define OID_QUOTE "2.25.168542378997554000557538265609322958142.2"
