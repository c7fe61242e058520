#include "transport/echo.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "link/internal.h"

static bool is_over(const struct echo *echo, const struct link_words *words)
{
    return words->hung_up == words->opened || (echo->board->stopping && !echo->ignores_stopping);
}

static void hold(struct echo *echo, const struct link_words *words)
{
    echo->held++;
    while (echo->holds_first_link && !is_over(echo, words))
        usleep(200);
    echo->held--;
}

static bool is_delayed(struct echo *echo, struct echo_session *session)
{
    if (session->delayed_until == NEVER && echo->delay)
        session->delayed_until = echo->board->now + echo->delay;
    if (session->delayed_until <= echo->board->now)
        session->delayed_until = NEVER;
    return session->delayed_until != NEVER;
}

static bool awaits_settling(struct echo *echo, struct echo_session *session)
{
    if (echo->needs_settling && !session->was_settled) {
        session->is_unsettled = true;
        session->was_settled = true;
    } else if (!session->is_unsettled) {
        return session->was_settled = false;
    }
    return true;
}

static void reflect(struct echo *echo, struct link_words *words, struct echo_session *session)
{
    uint64_t limit = echo->hangs_up_after ? echo->hangs_up_after : UINT64_MAX;
    struct span request = ring_readable(&session->requests);
    uint64_t left = limit - session->requests.position;
    size_t size =
        link_copy_to(&session->replies, request.untrusted_bytes, left < request.size ? left : request.size);

    ring_consume(&session->requests, size);
    words->seen_written = size > 0 ? session->requests.position : IGNORE_RING;
    words->seen_read = size > 0 ? IGNORE_RING : session->replies.other;
}

static void serve(struct echo *echo, size_t index)
{
    struct link_words *words = &echo->board->links[index];
    struct echo_session *session = &echo->sessions[index];
    bool has_request = ring_readable(&session->requests).size > 0;

    words->seen_written = has_request ? IGNORE_RING : session->requests.position;
    words->seen_read = IGNORE_RING;
    if (has_request && index == 0 && echo->holds_first_link)
        hold(echo, words);
    if (has_request && !is_over(echo, words) && !is_delayed(echo, session) && !awaits_settling(echo, session))
        reflect(echo, words, session);
    words->due = session->delayed_until;
    if (is_over(echo, words))
        link_copy_to(&session->replies, FAREWELL, strlen(FAREWELL));
    if (is_over(echo, words) || session->requests.broken || session->replies.broken ||
        (echo->hangs_up_after && session->requests.position == echo->hangs_up_after))
        words->finished = session->number;
}

static bool pick_up(struct echo *echo, size_t index, bool *wants_settling)
{
    struct link_words *words = &echo->board->links[index];
    struct echo_session *session = &echo->sessions[index];

    if (!link_is_ready(echo->board, index) || atomic_exchange(&session->is_taken, true))
        return false;
    if (words->opened != words->finished) {
        words->attended = 1;
        words->called = 0;
        echo->board->pickups++;
        if (session->number != words->opened) {
            session->number = words->opened;
            session->delayed_until = NEVER;
            session->was_settled = false;
            session->requests = (struct ring_end){ .ring = &echo->board->rings[index].requests };
            session->replies = (struct ring_end){ .ring = &echo->board->rings[index].replies };
        }
        serve(echo, index);
        *wants_settling |= session->is_unsettled;
        words->attended = 0;
    }
    session->is_taken = false;
    return true;
}

static bool has_ready_link(const struct echo *echo)
{
    for (size_t i = 0; i < echo->board->link_count; i++)
        if (link_is_ready(echo->board, i))
            return true;
    return false;
}

static bool work_comes(struct echo *echo, uint32_t spins)
{
    bool has_come = false;

    if (atomic_exchange(&echo->has_spinner, true))
        return false;
    while (spins > 0 && !has_come) {
        spins = spin_once(echo->board, spins);
        has_come = has_ready_link(echo);
    }
    echo->has_spinner = false;
    return has_come;
}

static bool work(struct hub_engine *engine, struct shift shift)
{
    struct echo *echo = (struct echo *)engine;
    bool wants_settling = false;
    uint64_t served = 0, before;

    do {
        before = served;
        for (size_t i = 0; i < echo->board->link_count; i++)
            if (pick_up(echo, i, &wants_settling) && (++served == shift.links_max || wants_settling))
                return wants_settling;
    } while (served > before || work_comes(echo, shift.idle_spins));
    return false;
}

static void settle(struct hub_engine *engine, bool is_tick)
{
    struct echo *echo = (struct echo *)engine;

    echo->ticks += is_tick;
    for (size_t i = 0; i < LINKS_MAX; i++)
        if (echo->sessions[i].is_unsettled && atomic_exchange(&echo->sessions[i].is_unsettled, false))
            echo->board->links[i].called = 1;
}

struct echo *echo_create(struct board *board)
{
    struct echo *echo = calloc(1, sizeof *echo);

    if (!echo)
        abort();
    echo->engine = (struct hub_engine){ work, settle };
    echo->board = board;
    return echo;
}
