#include "server/guest.h"

#include "common/heap.h"
#include "platform/untrusted.h"
#include "server/frames_ahead.h"
#include "server/freight.h"
#include "sql/runtime.h"

enum {
    AHEAD_BYTES_MAX = 1 << 20,
    STEPS_A_SITTING = 64,
    /* Milliseconds. */
    LONG_REQUEST = 1000,
    TIME_TO_SAY_GOODBYE = 2000,
    TIME_TO_HAUL = 100, /* after it, a link is looked at again to let go of its payload */
    BETWEEN_LOOKS_FOR_THE_KEEPER = 1000,
    BETWEEN_LOGGED_FAILURES = 1000
};

struct guest {
    struct cancel cancel;
    struct house *house;
    struct link_words *untrusted_link;
    struct tls tls;
    bool has_shaken_hands;
    struct writer ahead; /* what the session has not taken yet */
    struct frames_ahead frames;
    struct freight freight;
    struct visit visit;
    struct session *session;
    struct sql_allowance memory;
    size_t released; /* of the session's output: what may be sent */
    uint64_t now;
    uint64_t since; /* it connected, began the running request or its wait, last heard the client, or ended */
    bool is_long;
    bool has_ended;
};

static const struct server_limits *limits_of(const struct guest *guest)
{
    return &guest->house->served->limits;
}

static struct server_counts *counts_of(const struct guest *guest)
{
    return &guest->house->untrusted_board->counts;
}

static size_t ahead_bytes_max(const struct guest *guest)
{
    return guest->visit.is_listed ? AHEAD_BYTES_MAX : LOG_IN_BYTES_MAX;
}

/* False if the clock has not moved. */
static bool keep_time(struct guest *guest, bool had_request)
{
    uint64_t now = guest->house->untrusted_board->now;

    if (now <= guest->now)
        return false;
    guest->visit.milliseconds += had_request ? now - guest->now : 0;
    guest->now = now;
    return true;
}

static void receive(struct guest *guest)
{
    size_t known = guest->ahead.size;

    tls_receive(&guest->tls, &guest->ahead, ahead_bytes_max(guest));
    if (guest->ahead.size > known)
        guest->session->cancels_ahead +=
            count_cancels(&guest->frames, reader_of(guest->ahead.bytes + known, guest->ahead.size - known));
}

static bool has_gone(const struct guest *guest)
{
    return guest->tls.failed || guest->untrusted_link->hung_up == guest->untrusted_link->opened;
}

/* Why the session cannot go on, whatever it does. */
static ss_status check_welcome(const struct guest *guest, struct ss_error *error)
{
    if (guest->house->untrusted_board->stopping)
        return ss_fail(error, SS_HOST, "the server is shutting down");
    if (guest->visit.dismissal)
        return ss_fail(error, SS_REFUSED, "%s", guest->visit.dismissal);
    return SS_OK;
}

/* One worker is kept for short requests. A backup or a check takes as long as the database is large. */
static void limit_time(struct guest *guest)
{
    const struct server_limits *limits = limits_of(guest);
    struct session *session = guest->session;
    uint64_t taken = guest->now - guest->since;

    if (taken + (session->running ? session->running->milliseconds : 0) >= limits->statement_time &&
        session->connection.db)
        ss_fail(
            &session->stop, SS_SQL,
            "the statement ran past the server's limit of %llu ms: split it up, or raise --statement-time",
            (unsigned long long)limits->statement_time);
    if (taken >= LONG_REQUEST && !guest->is_long) {
        guest->is_long = true;
        if (++guest->house->long_requests >= limits->workers)
            ss_fail(
                &session->stop, SS_BUSY,
                "the server is running %llu long statements, which is its limit: try again later, or raise "
                "--workers",
                (unsigned long long)limits->workers - 1);
    }
    counts_of(guest)->refusals += session->stop.status != SS_OK;
}

/* Polled for each page, so it looks further only when the clock has moved. */
static bool must_stop(struct cancel *cancel)
{
    struct guest *guest = (struct guest *)cancel;
    struct session *session = guest->session;

    if (!session->stop.status && keep_time(guest, true)) {
        receive(guest);
        if (has_gone(guest))
            ss_fail(&session->stop, SS_HOST, "the client has gone");
        else if (!check_welcome(guest, &session->stop))
            limit_time(guest);
    }
    return session->stop.status || session->cancels_ahead;
}

static void describe_peer(struct visit *visit, const struct link_words *untrusted_link)
{
    _Alignas(8) char peer[PEER_BYTES] = { 0 };
    uint64_t kind = LINK_TCP;

    copy_in(&kind, &untrusted_link->kind, sizeof kind);
    copy_in(peer, untrusted_link->peer, sizeof peer);
    visit->kind = kind <= LINK_RDMA ? (enum link_kind)kind : LINK_TCP;
    for (size_t i = 0; i + 1 < sizeof peer && peer[i] >= ' ' && peer[i] <= '~'; i++)
        visit->peer[i] = peer[i];
}

struct guest *guest_create(struct house *house, size_t link)
{
    struct guest *guest = heap_zeroed(sizeof *guest);

    if (!guest)
        return NULL;
    guest->cancel.is_requested = must_stop;
    guest->house = house;
    guest->untrusted_link = &house->untrusted_board->links[link];
    guest->now = guest->since = house->untrusted_board->now;
    guest->memory.limit = limits_of(guest)->session_memory_bytes;
    guest->visit.served = house->served;
    guest->visit.id = ++house->last_id;
    guest->visit.waiter.untrusted_called = &guest->untrusted_link->called;
    guest->freight = (struct freight){ &guest->untrusted_link->haul, &guest->tls, .visit = &guest->visit };
    describe_peer(&guest->visit, guest->untrusted_link);
    if ((guest->session = session_create(&guest->cancel, &guest->visit)) &&
        tls_open(&guest->tls, house->context, &house->untrusted_board->rings[link]))
        return guest;
    guest_destroy(guest);
    return NULL;
}

void guest_destroy(struct guest *guest)
{
    if (guest->session)
        session_destroy(guest->session);
    kv_release(guest->house->served->database->kv, guest->visit.parcel.entry);
    tls_close(&guest->tls);
    writer_free(&guest->ahead);
    heap_free(guest);
}

/* Replies that are owed still go out, and then the cause, if there is one. */
static void end(struct guest *guest, const struct ss_error *cause)
{
    session_end(guest->session, cause);
    freight_drop_parcel(&guest->freight);
    guest->has_ended = true;
    guest->since = guest->now;
}

/* An entry costs the host a sync, which strangers must not be able to order at will. */
static void log_failed_login(struct guest *guest)
{
    struct house *house = guest->house;

    counts_of(guest)->failed_logins++;
    if (guest->now >= house->logged_failure_at + BETWEEN_LOGGED_FAILURES) {
        house->logged_failure_at = guest->now;
        database_log(house->served->database, EVENT_FAILED_AUTHENTICATION);
    }
}

static uint64_t deadline(const struct guest *guest)
{
    const struct session *session = guest->session;

    if (guest->has_ended)
        return guest->since + TIME_TO_SAY_GOODBYE;
    if (!guest->visit.is_listed)
        return guest->since + limits_of(guest)->handshake_time;
    if (guest->visit.parcel.state == PARCEL_AWAITED)
        return guest->since + limits_of(guest)->idle_transaction_time;
    if (session->is_parked)
        return guest->since + session_patience(session);
    return session_is_in_transaction(session) ? guest->since + limits_of(guest)->idle_transaction_time
                                              : NEVER;
}

static void end_if_overdue(struct guest *guest)
{
    const struct server_limits *limits = limits_of(guest);
    struct ss_error cause;

    if (guest->now < deadline(guest) || guest_awaits_anchor(guest))
        return;
    if (!guest->visit.is_listed)
        ss_fail(&cause, SS_BUSY, "logging in took longer than the server's --handshake-time of %llu ms",
                (unsigned long long)limits->handshake_time);
    else if (guest->visit.parcel.state == PARCEL_AWAITED)
        ss_fail(&cause, SS_HOST,
                "a value did not arrive within the server's --idle-transaction-time of %llu ms",
                (unsigned long long)limits->idle_transaction_time);
    else if (!guest->session->is_parked)
        ss_fail(
            &cause, SS_HOST,
            "the server ended the session and rolled its transaction back, since it was idle for longer than "
            "the --idle-transaction-time of %llu ms",
            (unsigned long long)limits->idle_transaction_time);
    else
        return;
    counts_of(guest)->refusals++;
    end(guest, &cause);
}

/* False if no request could be answered. */
static bool answer_next(struct guest *guest)
{
    struct session *session = guest->session;
    uint64_t since = guest->since;
    bool was_parked = session->is_parked, was_listed = guest->visit.is_listed;

    session->has_waited_enough = was_parked && guest->now >= deadline(guest);
    guest->since = guest->now;
    guest->visit.state = VISIT_RUNNING;

    bool answered = session_answer_next(session);
    keep_time(guest, answered);
    if (session->running)
        session->running->milliseconds += guest->now - guest->since;
    session->running = NULL;
    guest->house->long_requests -= guest->is_long;
    guest->is_long = false;
    if (answered) {
        if (guest->visit.parcel.state == PARCEL_ARRIVED)
            freight_drop_parcel(&guest->freight);
        guest->since = guest->now;
        guest->visit.requests++;
        counts_of(guest)->requests++;
    } else if (was_parked || !session->is_parked || !was_listed) {
        guest->since = since;
    }
    return answered;
}

/* True if the session has taken bytes, or refused a request that it has no memory for. */
static bool feed(struct guest *guest)
{
    size_t owed = guest->session->output.size;

    receive(guest);

    size_t taken = session_take(guest->session, guest->ahead.bytes, guest->ahead.size, NULL);
    writer_consume(&guest->ahead, taken);
    if (taken && guest->visit.is_listed && !guest->session->is_parked)
        guest->since = guest->now;
    return taken > 0 || guest->session->output.size > owed;
}

/* True if it stopped only to let others have the worker. */
static bool converse(struct guest *guest)
{
    struct session *session = guest->session;
    uint64_t start = guest->now;
    struct ss_error cause;

    for (unsigned steps = 0; steps < STEPS_A_SITTING && guest->now == start; steps++) {
        if (check_welcome(guest, &cause)) {
            end(guest, &cause);
            return false;
        }

        bool fed = feed(guest), answered = !freight_holds_up(&guest->freight) && answer_next(guest);
        if (session->failed_to_authenticate)
            log_failed_login(guest);
        if (session->is_over) {
            end(guest, NULL);
            return false;
        }
        if (!fed && !answered) {
            if (guest->visit.parcel.entry || !(guest->ahead.size || session_has_request(session)))
                freight_receive(&guest->freight);
            return false;
        }
    }
    return true;
}

bool guest_awaits_anchor(const struct guest *guest)
{
    return guest->released < guest->session->output.size;
}

/* True if the replies that wait never will leave. A goodbye, with `*cause`, would deny that any of their
 * requests has committed, which after a failed sync or anchor move is not known. */
static bool must_give_up(const struct guest *guest, struct ss_error *cause, bool *says_goodbye)
{
    const struct served *served = guest->house->served;
    const struct ss_error *death = vme_cause_of_death(served->database->file);

    if (death)
        *cause = *death;
    *says_goodbye = death ? death->status == SS_VIOLATION : !guest->session->may_have_committed;
    return death || (served->keeper && keeper_is_out_of_reach(served->keeper, cause));
}

/* True if the session may now answer requests that its backlog had held up. */
static bool send_replies(struct guest *guest)
{
    struct session *session = guest->session;
    struct writer *output = &session->output;
    const struct served *served = guest->house->served;
    struct ss_error cause;
    bool says_goodbye = false;

    if (session->commit_told <= vme_anchored_commit(served->database->file) &&
        (!served->keeper || keeper_honours(served->keeper, session->ticket))) {
        guest->released = output->size;
        session->may_have_committed = false;
    } else if (must_give_up(guest, &cause, &says_goodbye)) {
        writer_rewind(output, guest->released);
        end(guest, says_goodbye ? &cause : NULL);
        session->commit_told = session->ticket = 0;
        guest->released = output->size;
    }
    session->output_sent +=
        tls_send(&guest->tls, output->bytes + session->output_sent, guest->released - session->output_sent);
    if (!guest->released || session->output_sent < guest->released)
        return false;

    bool was_held_up = session_is_backlogged(session);
    writer_consume(output, guest->released);
    guest->released = session->output_sent = 0;
    return was_held_up;
}

/* The settler calls whoever waits, unless it is itself waiting for a checkpoint that lacks the keeper. */
static uint64_t next_look(const struct guest *guest)
{
    return guest->house->served->keeper ? guest->now + BETWEEN_LOOKS_FOR_THE_KEEPER : NEVER;
}

/* It `may_rest` if it has just ordered a payload out, and needs no worker when that has gone. */
static void say_when(struct guest *guest, bool has_more, bool may_rest)
{
    struct link_words *untrusted_link = guest->untrusted_link;
    const struct tls *tls = &guest->tls;
    bool reads = !guest->has_ended && guest->ahead.size < ahead_bytes_max(guest) && !tls->awaits_room &&
                 !tls_payload_ahead(tls);

    untrusted_link->seen_written = reads ? tls->requests.position : IGNORE_RING;
    untrusted_link->seen_read = tls->awaits_room && !tls->has_lent_replies ? tls->replies.other : IGNORE_RING;

    uint64_t due =
        guest_awaits_anchor(guest) && !guest->session->is_parked ? next_look(guest) : deadline(guest);
    untrusted_link->due = may_rest ? smaller(due, guest->now + TIME_TO_HAUL) : due;
    if (untrusted_link->haul.is_awaited != (guest->freight.under_way && !may_rest))
        untrusted_link->haul.is_awaited = guest->freight.under_way && !may_rest;
    if (has_more)
        untrusted_link->called = 1;
    guest->visit.state = guest->session->is_parked || guest_awaits_anchor(guest) ? VISIT_WAITING
                         : session_is_in_transaction(guest->session)             ? VISIT_IN_TRANSACTION
                                                                                 : VISIT_IDLE;
}

static bool shake_hands(struct guest *guest)
{
    if (!guest->has_shaken_hands && (guest->has_shaken_hands = tls_shake_hands(&guest->tls)))
        guest->visit.has_key = tls_client_key(&guest->tls, guest->visit.key);
    return guest->has_shaken_hands;
}

/* True if it has ordered one out, and nothing waits behind it. */
static bool send_payload(struct guest *guest)
{
    const struct session *session = guest->session;

    if (guest->freight.under_way || session->output.size)
        return false;
    freight_send(&guest->freight);
    return guest->freight.under_way && !guest->ahead.size && !session->input.size &&
           !tls_payload_ahead(&guest->tls);
}

/* It stays until the host has let go of its place in the pool. */
static bool stays_for_host(struct guest *guest)
{
    struct link_words *untrusted_link = guest->untrusted_link;

    if (!guest->freight.under_way || untrusted_link->hung_up == untrusted_link->opened)
        return false;
    freight_withdraw(&guest->freight);
    untrusted_link->seen_written = untrusted_link->seen_read = IGNORE_RING;
    untrusted_link->due = NEVER;
    untrusted_link->haul.is_awaited = 1;
    return true;
}

static bool serve(struct guest *guest)
{
    bool has_more = false;

    if (!shake_hands(guest)) {
        say_when(guest, false, false);
        return !guest->tls.failed && guest->now < deadline(guest) && !guest->house->untrusted_board->stopping;
    }
    sql_use_allowance(&guest->memory);
    if (!guest->has_ended)
        has_more = converse(guest);
    if (!guest->has_ended)
        end_if_overdue(guest);
    has_more |= send_replies(guest);
    sql_use_allowance(NULL);
    say_when(guest, has_more, send_payload(guest));
    return !guest->tls.failed &&
           (!guest->has_ended || guest_awaits_anchor(guest) ||
            ((guest->session->output.size || guest->freight.under_way == FREIGHT_GOING) &&
             guest->now < deadline(guest)));
}

bool guest_attend(struct guest *guest)
{
    keep_time(guest, guest->visit.state == VISIT_WAITING);
    freight_check(&guest->freight);
    return (!has_gone(guest) && serve(guest)) || stays_for_host(guest);
}
