/* caller.c (keeper): what an admitted enclave may do to its account. Each change is one swap of one record,
 * and finds out if it has been made already, so a request may come twice, late, or through another keeper. */
#include "keeper/caller.h"

#include <string.h>
#include <time.h>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "keeper/notes.h"
#include "keeper/shelf.h"

/* It reads the request's fields, and decides by the caller's account. One that changes that ends in `commit`.
 */
typedef ss_status rule(struct caller *caller, struct reader request, struct writer *reply,
                       struct ss_error *error);

static bool has_enrolled(const struct caller *caller)
{
    return caller->account.incarnation && memcmp(caller->account.id, caller->id, DATABASE_ID_BYTES) == 0;
}

static bool is_live(const struct caller *caller)
{
    return has_enrolled(caller) &&
           CRYPTO_memcmp(caller->account.holder, caller->token, KEEPER_TOKEN_BYTES) == 0;
}

static bool is_anchored_at(const struct caller *caller, const uint8_t *value)
{
    return memcmp(caller->account.anchor, value, ANCHOR_BYTES) == 0;
}

static ss_status conflict(struct ss_error *error)
{
    return ss_fail(error, SS_VIOLATION, "it is fenced, or its state is not the anchored one");
}

static ss_status check_name_is_its(const struct caller *caller, struct ss_error *error)
{
    if (!caller->account.incarnation || has_enrolled(caller))
        return SS_OK;
    return ss_fail(error, SS_REFUSED, "another database has taken that name");
}

static ss_status check_pass(const struct caller *caller, const uint8_t *pass, struct ss_error *error)
{
    uint8_t verifier[VERIFIER_BYTES];

    if (SHA256(pass, KEEPER_PASS_BYTES, verifier) &&
        CRYPTO_memcmp(verifier, caller->account.verifier, sizeof verifier) == 0)
        return SS_OK;
    return ss_fail(error, SS_REFUSED, "the caller has not opened the anchored state with the database's key");
}

static ss_status commit(struct caller *caller, const char *news, struct ss_error *error)
{
    ss_status status = account_write(caller->ledger, caller->name, &caller->account, error);

    caller->news = status ? NULL : news;
    return status;
}

static ss_status tell_standing(struct caller *caller, struct reader request, struct writer *reply,
                               struct ss_error *error)
{
    static const uint8_t no_anchor[ANCHOR_BYTES];

    if (!reader_finished(&request))
        return refuse_malformed(error);
    write_u8(reply, caller->account.incarnation != 0);
    write_u8(reply, is_live(caller));
    write_u64(reply, has_enrolled(caller) ? caller->account.incarnation : 0);
    write_bytes(reply, has_enrolled(caller) ? caller->account.anchor : no_anchor, ANCHOR_BYTES);
    return SS_OK;
}

/* Each id has its own root, so one that was fetched for an enrolment that never came opens nothing. */
static ss_status release_root(struct caller *caller, struct reader request, struct writer *reply,
                              struct ss_error *error)
{
    uint8_t root[SHA256_DIGEST_LENGTH];

    if (!reader_finished(&request))
        return refuse_malformed(error);
    if (check_name_is_its(caller, error))
        return error->status;
    if (!HMAC(EVP_sha256(), caller->account.secret, SECRET_KEY_BYTES, caller->id, DATABASE_ID_BYTES, root,
              NULL))
        return ss_fail(error, SS_NOMEM, "out of memory");
    write_bytes(reply, root, sizeof root);
    explicit_bzero(root, sizeof root);
    caller->news = "was given the key";
    return SS_OK;
}

static bool is_same_list(const struct builds *one, const struct builds *other)
{
    return one->count == other->count &&
           memcmp(one->measurements, other->measurements, one->count * BUILD_BYTES) == 0;
}

static ss_status raise_incarnation(struct caller *caller, struct reader request, struct writer *reply,
                                   struct ss_error *error)
{
    struct account *account = &caller->account;
    uint64_t ended = read_u64(&request);
    const uint8_t *value = read_bytes(&request, ANCHOR_BYTES),
                  *pass = read_bytes(&request, KEEPER_PASS_BYTES);
    struct builds builds;

    (void)reply;
    read_builds(&request, &builds);
    if (!reader_finished(&request))
        return refuse_malformed(error);
    if (!has_enrolled(caller) || !is_anchored_at(caller, value) || (builds.count && !is_live(caller)))
        return conflict(error);
    if (check_pass(caller, pass, error))
        return error->status;
    if (account->incarnation == ended + 1 && is_live(caller) &&
        (!builds.count || is_same_list(&builds, &account->builds)))
        return SS_OK;
    if (account->incarnation != ended)
        return conflict(error);
    account->incarnation++;
    memcpy(account->holder, caller->token, KEEPER_TOKEN_BYTES);
    if (builds.count) {
        account->builds = builds;
        account->builds_may_debug = caller->is_debug;
    }
    return commit(
        caller, builds.count ? "bound the database to its list of builds" : "is the live incarnation", error);
}

static ss_status move_anchor(struct caller *caller, struct reader request, struct writer *reply,
                             struct ss_error *error)
{
    struct account *account = &caller->account;
    const uint8_t *expected = read_bytes(&request, ANCHOR_BYTES),
                  *pass = read_bytes(&request, KEEPER_PASS_BYTES);
    const uint8_t *next = read_bytes(&request, ANCHOR_BYTES),
                  *verifier = read_bytes(&request, VERIFIER_BYTES);
    bool enrols = !account->incarnation;

    (void)reply;
    if (!reader_finished(&request) || commit_of(next) <= commit_of(expected))
        return refuse_malformed(error);
    if (check_name_is_its(caller, error))
        return error->status;
    if (is_live(caller) && is_anchored_at(caller, next))
        return SS_OK;
    if (!is_anchored_at(caller, expected) || !(enrols || is_live(caller)))
        return conflict(error);
    if (!enrols && check_pass(caller, pass, error))
        return error->status;
    account->incarnation += enrols;
    memcpy(account->id, caller->id, DATABASE_ID_BYTES);
    memcpy(account->holder, caller->token, KEEPER_TOKEN_BYTES);
    memcpy(account->anchor, next, ANCHOR_BYTES);
    memcpy(account->verifier, verifier, VERIFIER_BYTES);
    return commit(caller, enrols ? "enrolled the database" : NULL, error);
}

/* It takes no pass: an enclave that was shown an old copy has none. */
static ss_status keep_note(struct caller *caller, struct reader request, struct writer *reply,
                           struct ss_error *error)
{
    struct timespec now = { 0 };
    struct note note;

    (void)reply;
    clock_gettime(CLOCK_REALTIME, &now);
    note.time = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    read_note(&request, &note);
    if (!reader_finished(&request))
        return refuse_malformed(error);
    caller->news = "reported an event: see `sqlshield keeper log`";
    return notes_add(caller->ledger, caller->name, &note, error);
}

static ss_status list_notes(struct caller *caller, struct reader request, struct writer *reply,
                            struct ss_error *error)
{
    struct notes notes;

    if (!reader_finished(&request))
        return refuse_malformed(error);
    if (notes_load(caller->ledger, caller->name, &notes, error))
        return error->status;
    write_notes(reply, &notes);
    return SS_OK;
}

static rule *const rules[] = {
    [KEEPER_READ] = tell_standing, [KEEPER_RELEASE] = release_root, [KEEPER_RAISE] = raise_incarnation,
    [KEEPER_MOVE] = move_anchor,   [KEEPER_NOTE] = keep_note,       [KEEPER_LIST_NOTES] = list_notes,
};

/* A swap that succeeds shows that the account was current, which saves most commits a read. */
static bool moves_at_once(struct caller *caller, struct reader request, struct writer *reply,
                          struct ss_error *error)
{
    uint64_t revision = caller->account.revision;

    return revision && !check_admission(caller, error) && !move_anchor(caller, request, reply, error) &&
           caller->account.revision != revision;
}

ss_status caller_answer(struct caller *caller, enum keeper_request type, struct reader *request,
                        struct writer *reply, struct ss_error *error)
{
    ss_status status = SS_BUSY;

    caller->news = NULL;
    if (!caller->is_admitted && type == KEEPER_HELLO)
        return greet_caller(caller, request, reply, error);
    if (!caller->is_admitted || (size_t)type >= COUNT_OF(rules) || !rules[type])
        return refuse_malformed(error);
    if (type == KEEPER_MOVE && moves_at_once(caller, *request, reply, error))
        return SS_OK;
    for (unsigned tries = 0; tries < SHELF_TRIES && status == SS_BUSY; tries++)
        if (!(status = account_read(caller->ledger, caller->name, &caller->account, error)) &&
            !(status = check_admission(caller, error)))
            status = rules[type](caller, *request, reply, error);
    /* It may hold a change that was never made. */
    if (status)
        caller->account.revision = 0;
    return status;
}
