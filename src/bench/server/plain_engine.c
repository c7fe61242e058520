/* plain_engine.c (untrusted): the baseline's workers, which take links from the board as the enclave's do. */
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "bench/server/plain.h"
#include "bench/server/plain_session.h"
#include "link/internal.h"

enum {
    RETRY_MILLISECONDS = 5 /* for a writer that parked just as the lock came free */
};

struct seat {
    _Atomic bool is_taken;
    _Atomic uint64_t ticket; /* its place among the parked writers, or 0 */
    struct ring_end requests, replies;
    struct plain_session session;
};

struct plain_engine {
    struct hub_engine engine;
    const char *path;
    struct board *board;
    _Atomic size_t next_link;
    _Atomic bool has_spinner;
    _Atomic uint64_t tickets;
    _Atomic unsigned parked;
    struct seat seats[LINKS_MAX];
};

static bool converse(struct seat *seat, struct link_words *words)
{
    struct writer *output = &seat->session.output;

    for (struct span span; (span = ring_readable(&seat->requests)).size;) {
        write_bytes(&seat->session.input, span.untrusted_bytes, span.size);
        ring_consume(&seat->requests, span.size);
    }
    if (!plain_session_answer(&seat->session))
        return false;
    writer_consume(output, link_copy_to(&seat->replies, output->bytes, output->size));
    words->seen_written = seat->requests.position;
    words->seen_read = output->size ? seat->replies.other : IGNORE_RING;
    return true;
}

static bool welcome(struct plain_engine *engine, size_t link)
{
    struct seat *seat = &engine->seats[link];

    seat->requests = (struct ring_end){ .ring = &engine->board->rings[link].requests };
    seat->replies = (struct ring_end){ .ring = &engine->board->rings[link].replies };
    return plain_session_open(&seat->session, engine->path);
}

static void call_first_writer(struct plain_engine *engine)
{
    uint64_t lowest = UINT64_MAX;
    size_t first = 0;

    for (size_t link = 0, count = engine->board->link_count; link < count; link++) {
        uint64_t ticket = engine->seats[link].ticket;

        if (ticket && ticket < lowest) {
            lowest = ticket;
            first = link;
        }
    }
    engine->board->links[first].called |= lowest != UINT64_MAX;
}

static void keep_queue(struct plain_engine *engine, struct seat *seat, struct link_words *words)
{
    const struct plain_session *session = &seat->session;

    if (session->is_parked != (seat->ticket != 0)) {
        engine->parked += session->is_parked ? 1 : UINT_MAX;
        seat->ticket = session->is_parked ? ++engine->tickets : 0;
    }
    words->due = session->is_parked ? engine->board->now + RETRY_MILLISECONDS : NEVER;
    if (engine->parked && !session->is_parked &&
        !(session->db && sqlite3_txn_state(session->db, NULL) == SQLITE_TXN_WRITE))
        call_first_writer(engine);
}

static void attend(struct plain_engine *engine, size_t link)
{
    struct link_words *words = &engine->board->links[link];
    struct seat *seat = &engine->seats[link];
    uint64_t connection = words->opened;

    words->attended = 1;
    words->called = 0;
    engine->board->pickups++;

    bool is_over = words->hung_up == connection || engine->board->stopping ||
                   (!seat->session.db && !welcome(engine, link)) || !converse(seat, words);

    if (is_over)
        plain_session_close(&seat->session);
    keep_queue(engine, seat, words);
    if (is_over)
        words->finished = connection;
    words->attended = 0;
    seat->is_taken = false;
}

/* False if no link was ready. */
static bool attend_next(struct plain_engine *engine, bool *is_spinner)
{
    size_t count = engine->board->link_count, link = engine->next_link;

    for (size_t tried = 0; tried < count; tried++, link++) {
        link = link < count ? link : 0;
        if (!link_is_ready(engine->board, link) || atomic_exchange(&engine->seats[link].is_taken, true))
            continue;
        if (link_is_ready(engine->board, link)) {
            atomic_store_explicit(&engine->next_link, link + 1, memory_order_relaxed);
            if (*is_spinner)
                engine->has_spinner = *is_spinner = false;
            attend(engine, link);
            return true;
        }
        engine->seats[link].is_taken = false;
    }
    return false;
}

static bool work(struct hub_engine *base, struct shift shift)
{
    struct plain_engine *engine = (struct plain_engine *)base;
    bool is_spinner = false;

    for (uint32_t spins = shift.idle_spins;;) {
        if (attend_next(engine, &is_spinner))
            spins = shift.idle_spins;
        else if (spins && (is_spinner || (is_spinner = !atomic_exchange(&engine->has_spinner, true))))
            spins = spin_once(engine->board, spins);
        else
            break;
    }
    if (is_spinner)
        engine->has_spinner = false;
    return false;
}

/* SQLite has synced before it replies. */
static void settle(struct hub_engine *engine, bool is_tick)
{
    (void)engine, (void)is_tick;
}

struct hub_engine *plain_engine_create(const char *path, struct board *board)
{
    struct plain_engine *engine = calloc(1, sizeof *engine);

    if (!engine)
        return NULL;
    engine->engine = (struct hub_engine){ work, settle };
    engine->path = path;
    engine->board = board;
    return &engine->engine;
}
