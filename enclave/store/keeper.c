#include "store/keeper.h"

#include <string.h>

#include <openssl/crypto.h>

#include "common/heap.h"
#include "common/wire.h"
#include "platform/backend.h"
#include "platform/host_keeper.h"
#include "platform/untrusted.h"
#include "store/keeper_link.h"

enum {
    PATIENCE_MILLISECONDS = 5000, /* enough for a keeper to start again, or for etcd to elect a leader */
    PAUSE_MICROSECONDS = 50000,
    TRIES_MAX = PATIENCE_MILLISECONDS * 1000 / PAUSE_MICROSECONDS,
    CALLS_A_LINK = 1 << 24, /* what RFC 8446 allows AES-GCM under one key */
    REQUEST_BYTES_MAX = 512
};

struct keeper {
    struct anchor anchor; /* first */
    struct keeping keeping;
    uint8_t id[DATABASE_ID_BYTES];
    uint8_t token[KEEPER_TOKEN_BYTES]; /* by which the keeper tells this store from all others */
    _Atomic bool attests;

    _Atomic uint64_t rounds_begun, round_confirmed;
    _Atomic bool has_tickets;

    struct lock trouble_lock;
    _Atomic bool is_out_of_reach;
    struct ss_error trouble;

    struct lock lock; /* for the rest, from `begin` to `end` */
    struct keeper_link link;
    uint64_t calls; /* on this link */
    bool has_answered;
    uint8_t pass[KEEPER_PASS_BYTES], next_pass[KEEPER_PASS_BYTES];
    struct writer request;
    struct reader reply;
    uint8_t request_bytes[REQUEST_BYTES_MAX], reply_bytes[KEEPER_REPLY_BYTES_MAX];
};

/* What KEEPER_READ tells. */
struct standing {
    bool is_taken, is_live;
    uint64_t incarnation;
    struct anchor_value value;
};

void own_measurement(uint8_t measurement[BUILD_BYTES])
{
    uint8_t data[REPORT_DATA_BYTES] = { 0 }, report[REPORT_BYTES];

    if (!report_create(NULL, data, report) || !report_verify(report, measurement))
        memset(measurement, 0, BUILD_BYTES);
}

static ss_status call(struct keeper *keeper, const struct writer *frame, struct ss_error *error)
{
    if (keeper_link_call(&keeper->link, frame, keeper->reply_bytes, &keeper->reply, error))
        return error->status;

    ss_status status = read_u8(&keeper->reply);
    if (!status && !keeper->reply.failed)
        return SS_OK;
    return ss_fail(error, status == SS_VIOLATION || status == SS_REFUSED ? status : SS_HOST, "%s",
                   read_string(&keeper->reply, NULL));
}

static ss_status greet(struct keeper *keeper, struct ss_error *error)
{
    uint8_t measurement[BUILD_BYTES];
    struct writer hello = { 0 };
    size_t start = frame_begin(&hello, (enum frame_type)KEEPER_HELLO);

    own_measurement(measurement);
    write_u32(&hello, KEEPER_VERSION);
    write_text(&hello, keeper->keeping.name);
    write_bytes(&hello, keeper->id, sizeof keeper->id);
    write_bytes(&hello, keeper->token, sizeof keeper->token);
    write_bytes(&hello, measurement, sizeof measurement);

    ss_status status = keeper_link_write_evidence(&keeper->link, &hello, error);
    frame_end(&hello, start);
    if (!status && !(status = call(keeper, &hello, error)))
        keeper->attests = read_u8(&keeper->reply);
    writer_free(&hello);
    return status;
}

static ss_status try_once(struct keeper *keeper, struct ss_error *error)
{
    if (++keeper->calls % CALLS_A_LINK == 0)
        keeper_link_close(&keeper->link);

    bool failed =
        (!keeper->link.tls &&
         (keeper_link_open(&keeper->link, keeper->keeping.fingerprint, error) || greet(keeper, error))) ||
        call(keeper, &keeper->request, error);
    if (failed)
        keeper_link_close(&keeper->link);
    return failed ? error->status : SS_OK;
}

static void note_trouble(struct keeper *keeper, struct ss_error *error)
{
    struct ss_error cause = *error;

    ss_fail(error, cause.status,
            cause.status == SS_REFUSED ? "the keeper of '%s' cannot be used: %.800s"
                                       : "the keeper of '%s' is unreachable: %.800s",
            keeper->keeping.name, cause.message);
    lock_acquire(&keeper->trouble_lock);
    keeper->trouble = *error;
    lock_release(&keeper->trouble_lock);
}

/* Only a keeper that was answering a moment ago is waited for. Its connection may merely have gone stale. */
static ss_status ask(struct keeper *keeper, struct ss_error *error)
{
    bool is_patient = keeper->has_answered && !keeper->is_out_of_reach;

    frame_end(&keeper->request, 0);

    ss_status status = try_once(keeper, error);
    int64_t deadline = status == SS_HOST ? host_clock() + PATIENCE_MILLISECONDS : 0;
    for (unsigned tries = 0; status == SS_HOST && is_patient && tries < TRIES_MAX && host_clock() < deadline;
         tries++) {
        host_sleep(tries ? PAUSE_MICROSECONDS : 0);
        status = try_once(keeper, error);
    }

    bool is_answered = !status || status == SS_VIOLATION;
    if (!is_answered)
        note_trouble(keeper, error);
    keeper->has_answered |= is_answered;
    keeper->is_out_of_reach = !is_answered;
    return status;
}

static struct writer *begin(struct keeper *keeper, enum keeper_request type)
{
    lock_acquire(&keeper->lock);
    keeper->request = writer_into(keeper->request_bytes, sizeof keeper->request_bytes);
    frame_begin(&keeper->request, (enum frame_type)type);
    return &keeper->request;
}

static ss_status end(struct keeper *keeper, ss_status status, struct ss_error *error)
{
    if (!status && !reader_finished(&keeper->reply))
        status = ss_fail(error, SS_HOST, "the keeper's reply is malformed: is it of another version?");
    lock_release(&keeper->lock);
    return status;
}

static ss_status read_standing(struct keeper *keeper, struct standing *standing, struct ss_error *error)
{
    begin(keeper, KEEPER_READ);

    ss_status status = ask(keeper, error);
    *standing = (struct standing){ 0 };
    if (!status) {
        standing->is_taken = read_u8(&keeper->reply);
        standing->is_live = read_u8(&keeper->reply);
        standing->incarnation = read_u64(&keeper->reply);
        read_into(&keeper->reply, &standing->value, sizeof standing->value);
    }
    return end(keeper, status, error);
}

static ss_status read_anchor(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                             enum anchor_reading how, struct anchor_value *value, struct ss_error *error)
{
    struct standing standing;
    ss_status status = read_standing((struct keeper *)anchor, &standing, error);

    (void)id, (void)how;
    *value = standing.value;
    return status;
}

/* A ticket that is taken from here on is for the next round, and asks for it. */
static uint64_t begin_round(struct keeper *keeper)
{
    keeper->has_tickets = false;
    return ++keeper->rounds_begun;
}

static ss_status move_anchor(const struct anchor *anchor, const uint8_t id[DATABASE_ID_BYTES],
                             const struct anchor_value *expected, const struct anchor_value *next,
                             struct ss_error *error)
{
    struct keeper *keeper = (struct keeper *)anchor;
    struct writer *request = begin(keeper, KEEPER_MOVE);
    uint64_t round = begin_round(keeper);
    uint8_t verifier[DIGEST_BYTES];

    (void)id;
    request->failed |= !digest_of(keeper->next_pass, KEEPER_PASS_BYTES, verifier);
    write_bytes(request, expected, sizeof *expected);
    write_bytes(request, keeper->pass, KEEPER_PASS_BYTES);
    write_bytes(request, next, sizeof *next);
    write_bytes(request, verifier, sizeof verifier);

    ss_status status = ask(keeper, error);
    if (!status) {
        memcpy(keeper->pass, keeper->next_pass, KEEPER_PASS_BYTES);
        keeper->round_confirmed = round;
    }
    return end(keeper, status, error);
}

struct keeper *keeper_create(const struct keeping *keeping, const uint8_t id[DATABASE_ID_BYTES])
{
    struct keeper *keeper = heap_zeroed(sizeof *keeper);

    if (!keeper || !random_bytes(keeper->token, sizeof keeper->token)) {
        heap_free(keeper);
        return NULL;
    }
    keeper->anchor = (struct anchor){ read_anchor, move_anchor };
    keeper->keeping = *keeping;
    memcpy(keeper->id, id, DATABASE_ID_BYTES);
    lock_init(&keeper->lock, false);
    lock_init(&keeper->trouble_lock, false);
    return keeper;
}

void keeper_destroy(struct keeper *keeper)
{
    if (!keeper)
        return;
    keeper_link_close(&keeper->link);
    OPENSSL_cleanse(keeper, sizeof *keeper);
    heap_free(keeper);
}

const struct keeping *keeper_keeping(const struct keeper *keeper)
{
    return &keeper->keeping;
}

const struct anchor *keeper_anchor(const struct keeper *keeper)
{
    return &keeper->anchor;
}

bool keeper_attests(const struct keeper *keeper)
{
    return keeper->attests;
}

bool keeper_is_out_of_reach(struct keeper *keeper, struct ss_error *cause)
{
    if (!keeper->is_out_of_reach)
        return false;
    lock_acquire(&keeper->trouble_lock);
    *cause = keeper->trouble;
    lock_release(&keeper->trouble_lock);
    return true;
}

ss_status keeper_check_vacant(struct keeper *keeper, struct ss_error *error)
{
    struct standing standing;

    if (read_standing(keeper, &standing, error))
        return error->status;
    return standing.is_taken
               ? ss_fail(error, SS_REFUSED,
                         "another database has taken the name '%s' at the keeper. A name serves "
                         "once: ask its operator for a new one, from `sqlshield keeper allow`",
                         keeper->keeping.name)
               : SS_OK;
}

ss_status keeper_release(struct keeper *keeper, struct secret *secret, struct ss_error *error)
{
    begin(keeper, KEEPER_RELEASE);

    ss_status status = ask(keeper, error);
    *secret = (struct secret){ .kind = SLOT_KEEPER, .size = SECRET_KEY_BYTES };
    if (!status)
        read_into(&keeper->reply, secret->bytes, SECRET_KEY_BYTES);
    OPENSSL_cleanse(keeper->reply_bytes, sizeof keeper->reply_bytes);
    return end(keeper, status, error);
}

void keeper_take_pass(struct keeper *keeper, const uint8_t pass[KEEPER_PASS_BYTES], bool is_anchored)
{
    lock_acquire(&keeper->lock);
    memcpy(keeper->next_pass, pass, KEEPER_PASS_BYTES);
    if (is_anchored)
        memcpy(keeper->pass, pass, KEEPER_PASS_BYTES);
    lock_release(&keeper->lock);
}

static ss_status check_standing(const struct standing *standing, const struct anchor_value *value,
                                struct ss_error *error)
{
    if (standing->is_live && (!value || memcmp(&standing->value, value, sizeof *value) == 0))
        return SS_OK;
    return ss_fail(error, SS_VIOLATION, "this is not the live incarnation");
}

/* It names the incarnation that it ends, so a copy of the request that the host has held back ends no other.
 */
static ss_status raise_from(struct keeper *keeper, uint64_t incarnation, const struct anchor_value *value,
                            const struct builds *builds, struct ss_error *error)
{
    struct writer *request = begin(keeper, KEEPER_RAISE);

    write_u64(request, incarnation);
    write_bytes(request, value, sizeof *value);
    write_bytes(request, keeper->pass, KEEPER_PASS_BYTES);
    write_builds(request, builds);
    return end(keeper, ask(keeper, error), error);
}

ss_status keeper_raise(struct keeper *keeper, const struct anchor_value *value, struct ss_error *error)
{
    struct standing standing;

    if (read_standing(keeper, &standing, error))
        return error->status;
    return check_standing(&standing, value, error)
               ? raise_from(keeper, standing.incarnation, value, &(struct builds){ 0 }, error)
               : SS_OK;
}

ss_status keeper_confirm(struct keeper *keeper, const struct anchor_value *value, struct ss_error *error)
{
    uint64_t round = begin_round(keeper);
    struct standing standing;

    if (read_standing(keeper, &standing, error) || check_standing(&standing, value, error))
        return error->status;
    keeper->round_confirmed = round;
    return SS_OK;
}

ss_status keeper_bind(struct keeper *keeper, const struct anchor_value *value, const struct builds *builds,
                      struct ss_error *error)
{
    struct standing standing;

    if (read_standing(keeper, &standing, error) || check_standing(&standing, value, error))
        return error->status;
    return raise_from(keeper, standing.incarnation, value, builds, error);
}

uint64_t keeper_take_ticket(struct keeper *keeper)
{
    uint64_t ticket = keeper->rounds_begun + 1;

    keeper->has_tickets = true;
    return ticket;
}

bool keeper_honours(const struct keeper *keeper, uint64_t ticket)
{
    return ticket <= keeper->round_confirmed;
}

bool keeper_has_tickets(const struct keeper *keeper)
{
    return keeper->has_tickets;
}

void keeper_note(struct keeper *keeper, const struct event *event)
{
    uint8_t head[LOG_HEAD_BYTES];
    struct ss_error kept_as_trouble;

    if (keeper->is_out_of_reach)
        return;
    host_log_head(head);

    struct writer *request = begin(keeper, KEEPER_NOTE);
    write_u8(request, (uint8_t)event->kind);
    write_u64(request, event->first_page);
    write_u64(request, event->last_page);
    write_u64(request, event->commit_found);
    write_u64(request, event->commit_expected);
    write_bytes(request, head, sizeof head);
    end(keeper, ask(keeper, &kept_as_trouble), &kept_as_trouble);
}

ss_status keeper_list_notes(struct keeper *keeper, struct writer *notes, struct ss_error *error)
{
    begin(keeper, KEEPER_LIST_NOTES);

    ss_status status = ask(keeper, error);
    size_t size = keeper->reply.left;
    if (!status)
        write_string(notes, read_bytes(&keeper->reply, size), size);
    return end(keeper, status, error);
}
