/* local.c (untrusted): a session in this process's enclave, at one ECALL an exchange. */
#include <pthread.h>
#include <stdlib.h>

#include "common/settings.h"
#include "host/backend.h"
#include "host/processor.h"
#include "transport/settler.h"
#include "transport/transport.h"

#define DEFAULT_HEAP_SIZE (1 * GIB)

struct local {
    struct transport transport;
    uint64_t session;
    _Atomic uint64_t cancelled; /* the enclave polls it */
    struct settler *settler;
};

static ss_status explain(ss_status status, struct ss_error *error)
{
    if (status == SS_NOMEM)
        return ss_fail(error, status, "the enclave has no memory left for another session");
    if (status == SS_HOST)
        return ss_fail(error, status, "the enclave crashed or would not start: run `sqlshield doctor`");
    return ss_fail(error, status, "the enclave ended the session (status %d)", status);
}

/* A first call may move nothing, if all that it found waiting were requests that have no reply. */
static ss_status local_exchange(struct transport *transport, struct transfer *transfer,
                                struct ss_error *error)
{
    for (int calls = 0; calls < 2; calls++) {
        ss_status status = ECALL(IMAGE_PRODUCT, ecall_session_exchange, ((struct local *)transport)->session,
                                 transfer->to_send, transfer->send_size, transfer->to_receive,
                                 transfer->receive_capacity, &transfer->sent, &transfer->received);

        if (status)
            return explain(status, error);
        if (transfer->sent || transfer->received)
            return SS_OK;
    }
    return explain(SS_INVALID, error);
}

static void local_set_cancelled(struct transport *transport, bool cancelled)
{
    ((struct local *)transport)->cancelled = cancelled;
}

static ss_status local_keep_settled(struct transport *transport, struct ss_error *error)
{
    return settler_start(&((struct local *)transport)->settler, error);
}

static ss_status local_observe(struct transport *transport, enum observation what, struct writer *values,
                               struct ss_error *error)
{
    uint8_t *room = writer_reserve(values, OBSERVATION_BYTES_MAX);
    size_t size = 0;
    ss_status status = room
                           ? ECALL(IMAGE_PRODUCT, ecall_session_observe, ((struct local *)transport)->session,
                                   what, room, OBSERVATION_BYTES_MAX, &size)
                           : SS_NOMEM;

    values->size += size;
    return status ? explain(status, error) : SS_OK;
}

static void local_close(struct transport *transport)
{
    settler_stop(((struct local *)transport)->settler);
    (void)ECALL(IMAGE_PRODUCT, ecall_session_close, ((struct local *)transport)->session);
    free(transport);
}

static ss_status start_enclave(uint64_t heap_size, struct ss_error *error)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool started;
    ss_status status = SS_OK;

    pthread_mutex_lock(&mutex);
    if (!started && !(status = image_load(IMAGE_PRODUCT, error)) &&
        (status = ECALL(IMAGE_PRODUCT, ecall_start, heap_size ? heap_size : DEFAULT_HEAP_SIZE,
                        processor_probe().epc_bytes)))
        explain(status, error);
    started = !status;
    pthread_mutex_unlock(&mutex);
    return status;
}

ss_status transport_open_local(uint64_t heap_size, struct transport **transport, struct ss_error *error)
{
    *transport = NULL;
    if (start_enclave(heap_size, error))
        return error->status;

    struct local *local = calloc(1, sizeof *local);
    if (!local)
        return ss_fail(error, SS_NOMEM, "out of memory");

    ss_status status =
        ECALL(IMAGE_PRODUCT, ecall_session_open, (const uint64_t *)&local->cancelled, &local->session);
    if (status) {
        free(local);
        return explain(status, error);
    }
    local->transport = (struct transport){ local_exchange, local_set_cancelled, local_keep_settled,
                                           local_close, .observe = local_observe };
    *transport = &local->transport;
    return SS_OK;
}
