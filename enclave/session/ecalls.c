/* ecalls.c (trusted): the product's entry points (edl/sqlshield.edl). They keep the table of sessions, and
 * let one thread at a time into each. */
#include "platform/backend.h"
#include "platform/epc.h"
#include "platform/heap.h"
#include "platform/untrusted.h"
#include "session/session.h"
#include "sql/runtime.h"
#include "sqlshield_t.h"
#include "store/seal.h"

enum {
    SESSIONS_MAX = 1024
};

struct slot {
    struct cancel cancel;
    const _Atomic uint64_t *untrusted_cancel;
    struct session *session;
    uint64_t id; /* never used twice; the slot's place is its remainder by SESSIONS_MAX */
    bool entered;
};

static struct lock lock = LOCK_INITIALIZER;
static enum {
    NOT_STARTED,
    STARTED,
    FAILED_TO_START
} state;
static struct slot slots[SESSIONS_MAX];

uint32_t ecall_start(uint64_t heap_size, uint64_t untrusted_epc_size)
{
    ss_status status = SS_INVALID;

    count_ecall();
    lock_acquire(&lock);
    if (state == NOT_STARTED && heap_size >= HEAP_SIZE_MIN) {
        uint64_t most = enclave_facts().heap_bytes;

        heap_set_limit(most && most < heap_size ? most : heap_size);
        epc_set_size(untrusted_epc_size);
        /* Every SGX processor has AES-NI. A host that hides it from CPUID would get table lookups to spy on.
         */
        status = enclave_facts().lives_in_epc && !openssl_uses_aes_ni() ? SS_HOST : sql_runtime_start();
        state = status ? FAILED_TO_START : STARTED;
    }
    lock_release(&lock);
    return status;
}

static bool host_cancels(struct cancel *cancel)
{
    return *((struct slot *)cancel)->untrusted_cancel;
}

static ss_status add_session(const uint64_t *untrusted_cancel, uint64_t *id)
{
    static uint64_t generation;
    size_t place = 0;

    while (place < SESSIONS_MAX && slots[place].session)
        place++;
    if (place == SESSIONS_MAX)
        return SS_BUSY;
    slots[place] = (struct slot){ { host_cancels },
                                  (const _Atomic uint64_t *)untrusted_cancel,
                                  session_create(&slots[place].cancel, NULL),
                                  ++generation * SESSIONS_MAX + place,
                                  false };
    if (!slots[place].session)
        return SS_NOMEM;
    *id = slots[place].id;
    return SS_OK;
}

uint32_t ecall_session_open(const uint64_t *untrusted_cancel, uint64_t *id)
{
    ss_status status = SS_INVALID;

    count_ecall();
    lock_acquire(&lock);
    if (state == STARTED && id && (uintptr_t)untrusted_cancel % sizeof(uint64_t) == 0 &&
        is_untrusted_range(untrusted_cancel, sizeof(uint64_t)))
        status = add_session(untrusted_cancel, id);
    lock_release(&lock);
    return status;
}

static ss_status enter(uint64_t id, struct slot **entered)
{
    struct slot *slot = &slots[id % SESSIONS_MAX];

    lock_acquire(&lock);
    ss_status status = !slot->session || slot->id != id ? SS_INVALID : slot->entered ? SS_BUSY : SS_OK;
    if (!status)
        slot->entered = true;
    lock_release(&lock);
    *entered = slot;
    return status;
}

static void leave(struct slot *slot, struct session *session)
{
    lock_acquire(&lock);
    slot->session = session;
    slot->entered = false;
    lock_release(&lock);
}

static ss_status give_output(struct session *session, uint8_t *untrusted_output, size_t capacity,
                             size_t *given)
{
    size_t waiting = session->output.size - session->output_sent;

    *given = waiting < capacity ? waiting : capacity;
    if (*given && !copy_out(untrusted_output, session->output.bytes + session->output_sent, *given))
        return SS_INVALID;
    session->output_sent += *given;
    if (session->output_sent == session->output.size) {
        writer_consume(&session->output, session->output_sent);
        session->output_sent = 0;
    }
    return SS_OK;
}

uint32_t ecall_session_exchange(uint64_t id, const uint8_t *untrusted_input, size_t input_size,
                                uint8_t *untrusted_output, size_t output_capacity, size_t *taken,
                                size_t *given)
{
    struct slot *slot = NULL;

    count_ecall();
    if (!taken || !given || (input_size && !is_untrusted_range(untrusted_input, input_size)) ||
        (output_capacity && !is_untrusted_range(untrusted_output, output_capacity)))
        return SS_INVALID;

    ss_status status = enter(id, &slot);
    if (status)
        return status;

    struct session *session = slot->session;
    *given = 0;
    *taken = session->is_over ? 0 : session_take(session, untrusted_input, input_size, copy_in);
    while (session_answer_next(session))
        ;
    status = session->is_over ? SS_INVALID : give_output(session, untrusted_output, output_capacity, given);
    leave(slot, session);
    return status;
}

uint32_t ecall_session_close(uint64_t id)
{
    struct slot *slot = NULL;

    count_ecall();

    ss_status status = enter(id, &slot);
    if (!status) {
        struct session *session = slot->session;

        session_end(session, NULL);
        leave(slot, NULL); /* no observer has it after this */
        session_destroy(session);
    }
    return status;
}

uint32_t ecall_session_observe(uint64_t id, uint32_t what, uint8_t *rows, size_t capacity, size_t *size)
{
    const struct slot *slot = &slots[id % SESSIONS_MAX];

    count_ecall();
    if (!rows || !size || what > OBSERVE_PAGES)
        return SS_INVALID;

    struct writer written = writer_into(rows, capacity);
    lock_acquire(&lock);

    ss_status status =
        slot->session && slot->id == id ? session_observe(slot->session, what, &written) : SS_INVALID;
    lock_release(&lock);
    *size = status ? 0 : written.size;
    return status;
}

uint32_t ecall_settle(void)
{
    count_ecall();
    database_settle_all();
    return SS_OK;
}
