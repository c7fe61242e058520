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
};

/* A session in this process's own enclave, whose heap the first call sizes; 0 chooses the default. */
ss_status transport_open_local(uint64_t heap_size, struct transport **transport, struct ss_error *error);
