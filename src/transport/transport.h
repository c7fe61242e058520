/* transport.h (untrusted): a two-way stream of bytes to a session in an enclave. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/cursor.h"
#include "common/observing.h"
#include "common/status.h"

struct transfer {
    const uint8_t *to_send;
    size_t send_size;
    uint8_t *to_receive;
    size_t receive_capacity;
    size_t sent, received;
};

/* A key-value payload on its way in. */
struct arrival {
    struct writer *bytes;
    size_t size; /* as its header says; 0 until that has come */
};

struct transport {
    /* Moves some bytes, or waits until it may be able to, or fails for good. Bytes that were not sent are
     * offered again, perhaps with more behind them. */
    ss_status (*exchange)(struct transport *transport, struct transfer *transfer, struct ss_error *error);
    /* While set, a local session's statements are cancelled. With a server, setting it only ends a wait. Safe
     * in a signal handler. */
    void (*set_cancelled)(struct transport *transport, bool cancelled);
    /* From now until the close, commits that wait for a sync get it in good time. */
    ss_status (*keep_settled)(struct transport *transport, struct ss_error *error);
    void (*close)(struct transport *transport);
    /* NULL unless the session is in this process. See client_observe. */
    ss_status (*observe)(struct transport *transport, enum observation what, struct writer *values,
                         struct ss_error *error);
    /* The rest is for a server that owes no reply. This sends all the bytes, and then the payload outside
     * TLS. */
    ss_status (*send_with_payload)(struct transport *transport, struct reader bytes, struct reader payload,
                                   struct ss_error *error);
    /* Until it is called with NULL, `exchange` takes one payload. Any other is forged traffic. */
    void (*expect_payload)(struct transport *transport, struct arrival *arrival);
};

/* A session in this process's own enclave, whose heap the first call sizes; 0 chooses the default. */
ss_status transport_open_local(uint64_t heap_size, struct transport **transport, struct ss_error *error);
