/* ecalls.c (trusted): the server's entry points (edl/sqlshield.edl). Workers take ready links from the board,
 * and leave the enclave when there are none: sleeping and waking are the host's. */
#include <stdatomic.h>
#include <stdio.h>

#include "common/heap.h"
#include "platform/untrusted.h"
#include "server/certificate.h"
#include "server/guest.h"
#include "sqlshield_t.h"

_Static_assert((int)SGX_REPORT_BYTES == (int)REPORT_BYTES &&
                   (int)SGX_TARGET_INFO_BYTES == (int)TARGET_INFO_BYTES,
               "the host has the platform's sizes");

struct seat {
    _Atomic bool is_taken; /* by a worker, who alone may then use `guest` */
    _Atomic bool awaits_anchor;
    struct guest *guest;
};

/* It guards the next three, and the house while the server is not running. */
static struct lock lock = LOCK_INITIALIZER;
static bool is_running;
static unsigned threads_inside;
static EVP_PKEY *channel_key;

static struct house house;
static struct seat seats[LINKS_MAX];
static _Atomic size_t next_link;
static _Atomic bool has_spinner, has_asked_to_settle;

/* The served database, if the server is yet to start; it then has a key for TLS. */
static struct served *prepared(void)
{
    struct served *served = is_running ? NULL : served_now();

    if (served && !channel_key)
        channel_key = channel_key_create();
    return channel_key ? served : NULL;
}

uint32_t ecall_server_report(const uint8_t *target_info, uint8_t *report)
{
    uint8_t data[REPORT_DATA_BYTES];

    count_ecall();
    lock_acquire(&lock);

    const struct served *served = prepared();
    bool made = served && target_info && report &&
                write_report_data(channel_key, served->server_seed, data) &&
                report_create(target_info, data, report);
    lock_release(&lock);
    return made ? SS_OK : SS_INVALID;
}

static ss_status start(struct board *untrusted_board, const uint8_t *quote, size_t quote_size)
{
    struct served *served = prepared();

    if (!served)
        return is_running || !served_now() ? SS_INVALID : SS_NOMEM;
    house = (struct house){ .served = served,
                            .context = tls_context_create(),
                            .untrusted_board = untrusted_board };
    is_running =
        house.context && use_certificate(house.context, channel_key, served->server_seed, quote, quote_size);
    if (!is_running)
        SSL_CTX_free(house.context);
    return is_running ? SS_OK : SS_NOMEM;
}

uint32_t ecall_server_start(void *untrusted_board, const uint8_t *quote, size_t quote_size)
{
    count_ecall();
    if ((uintptr_t)untrusted_board % _Alignof(struct board) ||
        !is_untrusted_range(untrusted_board, sizeof(struct board)) || quote_size > QUOTE_BYTES_MAX ||
        (quote_size && !quote))
        return SS_INVALID;
    lock_acquire(&lock);

    ss_status status = start(untrusted_board, quote, quote_size);
    lock_release(&lock);
    return status;
}

static bool enter(void)
{
    count_ecall();
    lock_acquire(&lock);

    bool entered = is_running;
    threads_inside += entered;
    lock_release(&lock);
    return entered;
}

static ss_status leave(ss_status status)
{
    lock_acquire(&lock);
    threads_inside--;
    lock_release(&lock);
    return status;
}

/* In turn, so that none starves. LINKS_MAX if none is ready. */
static size_t take_ready_link(void)
{
    const struct board *untrusted_board = house.untrusted_board;
    uint64_t untrusted_count = untrusted_board->link_count;
    size_t count = untrusted_count < LINKS_MAX ? untrusted_count : LINKS_MAX, link = next_link;

    for (size_t tried = 0; tried < count; tried++, link++) {
        link = link < count ? link : 0;
        if (!link_is_ready(untrusted_board, link) || atomic_exchange(&seats[link].is_taken, true))
            continue;
        if (link_is_ready(untrusted_board, link)) {
            atomic_store_explicit(&next_link, link + 1, memory_order_relaxed);
            return link;
        }
        seats[link].is_taken = false;
    }
    return LINKS_MAX;
}

/* True if replies have begun to wait for the anchor, and nobody has said so yet. A settling that has missed
 * `awaits_anchor` began before that was set, and so has cleared `has_asked_to_settle`. */
static bool attend(size_t link)
{
    struct link_words *untrusted_link = &house.untrusted_board->links[link];
    struct seat *seat = &seats[link];
    uint64_t connection = untrusted_link->opened;

    untrusted_link->attended = 1;
    untrusted_link->called = 0;
    house.untrusted_board->pickups++;
    if (!seat->guest)
        seat->guest = guest_create(&house, link);
    if (seat->guest && !guest_attend(seat->guest)) {
        guest_destroy(seat->guest);
        seat->guest = NULL;
    }

    bool awaits = seat->guest && guest_awaits_anchor(seat->guest);
    if (awaits)
        seat->awaits_anchor = true;
    if (!seat->guest)
        untrusted_link->finished = connection;
    untrusted_link->attended = 0;
    seat->is_taken = false;
    return awaits && !atomic_exchange(&has_asked_to_settle, true);
}

static size_t spin_for_link(uint32_t spins)
{
    size_t link = take_ready_link();

    if (link < LINKS_MAX || atomic_exchange(&has_spinner, true))
        return link;
    while (spins && (link = take_ready_link()) == LINKS_MAX)
        spins = spin_once(house.untrusted_board, spins);
    has_spinner = false;
    return link;
}

uint32_t ecall_server_work(uint32_t idle_spins, uint32_t links_max, uint32_t *wants_settling)
{
    size_t link = 0;

    if (!wants_settling || !enter())
        return SS_INVALID;
    *wants_settling = false;
    do
        if ((link = spin_for_link(idle_spins)) < LINKS_MAX)
            *wants_settling = attend(link);
    while (link < LINKS_MAX && !*wants_settling && (!links_max || --links_max));
    return leave(SS_OK);
}

static ss_status tell(ss_status status, const char *message, char *text, size_t capacity)
{
    if (text)
        snprintf(text, capacity, "%s", message);
    return status;
}

uint32_t ecall_server_settle(uint32_t is_tick, char *text, size_t capacity)
{
    struct ss_error error = { 0 };

    if (!enter())
        return tell(SS_INVALID, "no server is running", text, capacity);

    struct board *untrusted_board = house.untrusted_board;
    struct database *database = house.served->database;

    has_asked_to_settle = false;
    if (is_tick)
        database_settle_all();
    /* A move confirms the incarnation too. Whoever came too late for it asks again. */
    if (store_is_settled(vme_store(database->file)))
        store_confirm(vme_store(database->file), is_tick);
    else
        vme_settle(database->file, &error);
    for (size_t link = 0; link < LINKS_MAX; link++)
        if (seats[link].awaits_anchor && atomic_exchange(&seats[link].awaits_anchor, false))
            untrusted_board->links[link].called = 1;
    untrusted_board->counts.sessions = visit_count();
    untrusted_board->counts.ecalls = transitions().ecalls;
    untrusted_board->counts.ocalls = transitions().ocalls;
    if (vme_cause_of_death(database->file))
        error = *vme_cause_of_death(database->file);
    else if (house.served->keeper && (keeper_is_out_of_reach(house.served->keeper, &error) || error.status))
        error.status = SS_OK;
    return leave(tell(error.status, error.message, text, capacity));
}

static ss_status stop(struct ss_error *error)
{
    for (struct seat *seat = seats; seat < seats + LINKS_MAX; seat++) {
        if (seat->guest)
            guest_destroy(seat->guest);
        seat->guest = NULL;
    }
    if (is_running)
        SSL_CTX_free(house.context);
    EVP_PKEY_free(channel_key);
    channel_key = NULL;
    is_running = false;
    has_asked_to_settle = false;

    struct database *database = served_end();
    if (!database)
        return SS_OK;

    /* It may have died since the last settling. */
    const struct ss_error *death = vme_cause_of_death(database->file);
    struct ss_error unreported;
    if (death)
        *error = *death;

    ss_status status = database_close_telling(database, death ? &unreported : error);
    heap_free(database);
    return death ? error->status : status;
}

uint32_t ecall_server_stop(char *text, size_t capacity)
{
    struct ss_error error = { 0 };

    count_ecall();
    lock_acquire(&lock);

    ss_status status =
        threads_inside ? ss_fail(&error, SS_BUSY, "the server's workers have not left") : stop(&error);
    lock_release(&lock);
    return tell(status, error.message, text, capacity);
}
