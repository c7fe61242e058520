/* user_requests.c (trusted): the requests on a database's users. docs/protocol.md is the layout. */
#include <string.h>

#include <openssl/crypto.h>

#include "session/locking.h"

ss_status list_users(struct session *session, struct reader *request, struct ss_error *error)
{
    static const uint8_t no_key[PUBLIC_KEY_BYTES];
    struct writer *output = &session->output;
    size_t start = output->size;
    struct roster roster = { 0 };
    ss_status status =
        reader_finished(request) ? roster_read(session->database, &roster, error) : malformed(error);

    for (size_t i = 0; i < roster.count && !status; i++) {
        const struct user *user = &roster.users[i];

        write_u8(output, ITEM_USER);
        write_text(output, user->name);
        write_u8(output, (uint8_t)user->role);
        write_u8(output, (uint8_t)user->kind);
        write_bytes(output, user->kind == CREDENTIAL_KEY ? user->verifier : no_key, PUBLIC_KEY_BYTES);
        write_u64(output, user->added);
    }
    roster_wipe(&roster);
    return keep_item(output, start) || status ? status : explain_no_heap(error);
}

/* A locked database comes here only with its whole key. Its next server then starts as after a restore, with
 * new shares. */
static struct roster *unbound(struct roster *roster)
{
    if (roster->quorum.threshold)
        memset(roster->database_id, 0, sizeof roster->database_id);
    return roster;
}

static ss_status add(struct roster *roster, const void *user, struct ss_error *error)
{
    return roster_add(unbound(roster), user, error);
}

static ss_status replace(struct roster *roster, const void *user, struct ss_error *error)
{
    struct ss_error is_new;

    roster_remove(roster, ((const struct user *)user)->name, &is_new);
    return add(roster, user, error);
}

static ss_status remove_named(struct roster *roster, const void *name, struct ss_error *error)
{
    return roster_remove(unbound(roster), name, error);
}

/* Unless the name is a user's. */
static ss_status drop_strangers_grants(struct session *session, const char *name, struct ss_error *error)
{
    struct connection *connection = NULL;
    enum role role = ROLE_NONE;
    bool failed = open_own_connection(session, &connection, error) ||
                  connection->policy.find_role(&connection->policy, name, &role, error) ||
                  (!role && forget_grantee(connection, name, error));

    close_own_connection(session, connection);
    return failed ? error->status : SS_OK;
}

/* Users and grants are separate commits. So a new user's name is cleared too, lest a crash hand them
 * another's. */
static ss_status change_user(struct session *session, const char *name, roster_edit *edit,
                             const void *context, struct ss_error *error)
{
    if (drop_strangers_grants(session, name, error) ||
        roster_change(session->database, (struct key_change){ 0 }, edit, context, error))
        return error->status;
    if (session->visit)
        visits_revoke(name);
    return drop_strangers_grants(session, name, error);
}

ss_status add_user(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *name = read_string(request, NULL);
    enum role role = read_u8(request);
    struct credential credential = read_credential(request);
    bool replaces = read_u8(request);
    struct user user;

    if (!reader_finished(request))
        return malformed(error);

    ss_status status = user_create(&user, name, role, credential, error);
    OPENSSL_cleanse((void *)credential.bytes, credential.size);
    return status ? status : change_user(session, name, replaces ? replace : add, &user, error);
}

ss_status remove_user(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *name = read_string(request, NULL);

    return reader_finished(request) ? change_user(session, name, remove_named, name, error)
                                    : malformed(error);
}

static ss_status mark_claimed(struct roster *roster, const void *unused, struct ss_error *error)
{
    (void)unused, (void)error;
    roster->awaits_claim = false;
    return SS_OK;
}

ss_status claim_database(struct session *session, struct reader *request, struct ss_error *error)
{
    struct served *served = session->visit->served;
    struct secret key = { .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
    uint8_t threshold = request->left ? read_u8(request) : 0;

    if (!reader_finished(request))
        return malformed(error);
    if (!served->awaits_claim)
        return ss_fail(error, SS_INVALID,
                       "this database awaits no claim. If no owner has claimed it, its host made it and may "
                       "hold its key");
    if (threshold || served->claims || served->is_locked)
        return claim_locked(session, threshold, error);
    if (!random_bytes(key.bytes, key.size))
        return explain_no_heap(error);

    ss_status status = roster_change(session->database, (struct key_change){ .add = &key, .label = "" },
                                     mark_claimed, NULL, error);
    if (!status) {
        served->awaits_claim = false;
        write_u8(&session->output, ITEM_RECOVERY_KEY);
        write_bytes(&session->output, key.bytes, key.size);
    }
    OPENSSL_cleanse(&key, sizeof key);
    return status;
}
