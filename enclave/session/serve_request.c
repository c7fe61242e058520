/* serve_request.c (trusted): SERVE, which makes a session's database the served one.
 *
 * The host asks, perhaps with no more than a sealed slot or the keeper's, so it may name owners only where
 * that gives it nothing: with an owner's secret, or for an empty database that then gets keys which nobody
 * has ever seen.
 */
#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "session/locking.h"
#include "session/server_key.h"
#include "store/kept.h"

enum {
    OWNERS_MAX = 16,
    LIMIT_TIME_MAX = INT32_MAX
};

struct founding {
    struct user owners[OWNERS_MAX];
    size_t owner_count;
    bool is_for_absent_owners;
    uint8_t database_id[DATABASE_ID_BYTES];
};

static uint64_t read_limit(struct reader *request, uint64_t least, uint64_t most)
{
    uint64_t limit = read_u64(request);

    request->failed |= limit < least || limit > most;
    return limit;
}

static void read_limits(struct reader *request, struct server_limits *limits)
{
    limits->connections = read_limit(request, 1, CONNECTIONS_MAX);
    limits->workers = read_limit(request, 2, WORKERS_MAX);
    limits->message_bytes = read_limit(request, LOG_IN_BYTES_MAX, WIRE_PAYLOAD_MAX);
    limits->session_memory_bytes = read_limit(request, 1, INT64_MAX);
    limits->handshake_time = read_limit(request, 1, LIMIT_TIME_MAX);
    limits->statement_time = read_limit(request, 1, LIMIT_TIME_MAX);
    limits->idle_transaction_time = read_limit(request, 1, LIMIT_TIME_MAX);
    limits->kv_pool_bytes = read_limit(request, 1, KV_POOL_BYTES_MAX);
}

static ss_status read_owners(struct reader *request, struct founding *founding, struct ss_error *error)
{
    founding->is_for_absent_owners = read_u8(request);
    founding->owner_count = read_u32(request);
    if (founding->owner_count > OWNERS_MAX)
        return ss_fail(error, SS_INVALID, "name %d owners at most: they can add others later", OWNERS_MAX);
    for (size_t i = 0; i < founding->owner_count; i++) {
        const char *name = read_string(request, NULL);
        struct credential key = { CREDENTIAL_KEY, read_bytes(request, PUBLIC_KEY_BYTES), PUBLIC_KEY_BYTES };

        if (key.bytes && user_create(&founding->owners[i], name, ROLE_OWNER, key, error))
            return error->status;
    }
    return reader_finished(request) && (founding->owner_count || !founding->is_for_absent_owners)
               ? SS_OK
               : malformed(error);
}

/* Where another key has the name, as after a restore on another machine, the owner gets a number. */
static ss_status enrol(struct roster *roster, const struct user *owner, struct ss_error *error)
{
    struct user user = *owner;

    if (roster_find_key(roster, user.verifier))
        return SS_OK;
    for (unsigned number = 2; roster_find(roster, user.name); number++)
        snprintf(user.name, sizeof user.name, "%.50s-%u", owner->name, number);
    return roster_add(roster, &user, error);
}

static ss_status found(struct roster *roster, const void *context, struct ss_error *error)
{
    const struct founding *founding = context;

    if ((roster->awaits_claim = founding->is_for_absent_owners) && !roster->quorum.threshold)
        roster->count = 0;
    memcpy(roster->database_id, founding->database_id, DATABASE_ID_BYTES);
    if (roster->quorum.threshold)
        roster->quorum.builds = this_build();
    if (!random_bytes(roster->server_seed, SERVER_SEED_BYTES))
        return explain_no_heap(error);
    for (size_t i = 0; i < founding->owner_count; i++)
        if (enrol(roster, &founding->owners[i], error))
            return error->status;
    return SS_OK;
}

/* Whoever made the file may know its key and its slots, so none of them stays. Nor does their choice of mode.
 */
static ss_status found_afresh(struct database *database, const struct founding *founding,
                              struct ss_error *error)
{
    const struct secret only = { .kind =
                                     store_keeper(vme_store(database->file)) ? SLOT_KEEPER : SLOT_SEALED };
    struct key_change change = { 0 };

    if (database_set_mode(database, vme_default_mode, error))
        return error->status;
    if (only.kind == SLOT_KEEPER || enclave_facts().can_seal)
        change = (struct key_change){ .add = &only, .label = "", .rotates = true, .only_added = true };
    if (roster_change(database, change, found, founding, error))
        return error->status;
    if (change.add)
        database->secret = only;
    return SS_OK;
}

/* Under a new id it has been restored or adopted, by someone who has seen its key and could have forged any
 * of it. So it is as a new one: only its owners' claims of fresh keys open it. */
static ss_status resume_locked(struct database *database, struct founding *founding,
                               const struct roster *roster, struct ss_error *error)
{
    struct builds builds = this_build();

    if (!roster->awaits_claim && memcmp(roster->database_id, founding->database_id, DATABASE_ID_BYTES) == 0)
        return bind_builds(database, &roster->quorum.builds, error) ? error->status
                                                                    : void_old_shares(database, error);
    founding->owner_count = 0;
    founding->is_for_absent_owners = true;
    return bind_builds(database, &builds, error) ? error->status : found_afresh(database, founding, error);
}

static ss_status prepare_roster(struct database *database, struct founding *founding,
                                const struct roster *roster, const char **notice, struct ss_error *error)
{
    struct vme_view view = { .file = database->file };
    struct header header;
    uint64_t commit = 0;

    if (vme_read_header(database->file, &header, &commit, error))
        return error->status;
    memcpy(founding->database_id, header.id, DATABASE_ID_BYTES);
    if (roster->quorum.threshold)
        return resume_locked(database, founding, roster, error);

    bool is_empty = !vme_begin_read(&view) && !vme_size(&view);
    vme_end_read(&view);
    if (founding->is_for_absent_owners && is_empty && (roster->awaits_claim || !roster->count))
        return found_afresh(database, founding, error);
    if (roster->awaits_claim)
        return ss_fail(
            error, SS_INVALID,
            "no owner has claimed this database: serve it with --owner again, if it is still empty");
    if (founding->is_for_absent_owners)
        *notice = "--owner was ignored, since the database is not new: only its owners can add another";
    if (founding->is_for_absent_owners || is_unattended(database->secret.kind))
        founding->owner_count = 0;
    founding->is_for_absent_owners = false;
    if (memcmp(roster->database_id, header.id, DATABASE_ID_BYTES) == 0)
        return SS_OK;
    if (!founding->owner_count && !roster->count)
        return ss_fail(
            error, SS_REFUSED,
            "the database has no users yet: serve it once with its key file or passphrase and without "
            "--owner, or add one with `sqlshield user add`");
    return roster_change(database, (struct key_change){ 0 }, found, founding, error);
}

static ss_status hand_over(struct session *session, const struct server_limits *limits,
                           const struct roster *roster, struct ss_error *error)
{
    uint8_t public_key[PUBLIC_KEY_BYTES];

    if (!session->database->kv)
        session->database->kv = kv_create(limits->kv_pool_bytes);
    if (!session->database->kv || !server_public_key(roster->server_seed, public_key))
        return explain_no_heap(error);
    if (!served_begin(session->database, limits, roster))
        return ss_fail(error, SS_BUSY, "this process serves a database already");
    session->database = NULL;
    session->purpose = SESSION_CLOSED;
    write_u8(&session->output, ITEM_SERVER);
    write_bytes(&session->output, public_key, sizeof public_key);
    write_u8(&session->output, roster->awaits_claim);
    return SS_OK;
}

ss_status serve_database(struct session *session, struct reader *request, struct ss_error *error)
{
    struct database *database = session->database;
    struct server_limits limits;
    struct founding founding;
    struct roster before = { 0 }, after = { 0 };
    const char *notice = NULL;

    read_limits(request, &limits);

    bool failed = read_owners(request, &founding, error) || vme_hold(database->file, error) ||
                  roster_read(database, &before, error) ||
                  prepare_roster(database, &founding, &before, &notice, error) ||
                  roster_read(database, &after, error) || hand_over(session, &limits, &after, error);
    roster_wipe(&before);
    roster_wipe(&after);
    write_notice(&session->output, notice);
    return failed ? error->status : SS_OK;
}
