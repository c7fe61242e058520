/* login.c (trusted): LOG_IN, a server's session's first request. A refusal does not say which part was wrong.
 */
#include <string.h>

#include <openssl/crypto.h>

#include "platform/untrusted.h"
#include "session/session.h"

struct claimant {
    enum purpose purpose;
    const char *name;
    struct credential credential;
};

/* SS_REFUSED, with no message, unless the credential proves that it is `*user`. */
static ss_status recognise(const struct visit *visit, const struct roster *roster,
                           const struct claimant *claimant, const struct user **user, struct ss_error *error)
{
    static const struct user holder_of_a_recovery_key = { .role = ROLE_NONE };
    const struct user *named = roster_find(roster, claimant->name);
    struct credential credential = claimant->credential;

    if (credential.kind == CREDENTIAL_PASSWORD)
        return user_check_password(*user = named, credential, error);
    if (credential.kind == CREDENTIAL_RECOVERY_KEY && credential.size == SECRET_KEY_BYTES) {
        *user = &holder_of_a_recovery_key;
        return vme_check_recovery_key(visit->served->database->file, credential.bytes, error);
    }
    *user = credential.kind == CREDENTIAL_KEY && visit->has_key ? roster_find_key(roster, visit->key) : NULL;
    return *user && (!*claimant->name || *user == named) ? SS_OK : SS_REFUSED;
}

static ss_status refuse(enum credential_kind kind, struct ss_error *error)
{
    return ss_fail(error, SS_REFUSED, "%s",
                   kind == CREDENTIAL_PASSWORD ? "the server knows no such user with that password"
                   : kind == CREDENTIAL_RECOVERY_KEY
                       ? "that is not a recovery key of the server's database"
                       : "the server knows no such user with your key: send what "
                         "`sqlshield user identity` prints to an owner, for "
                         "`sqlshield user add`");
}

/* A user who is removed meanwhile must not slip in behind the revocation, so the check is then made again. */
static ss_status authenticate(struct visit *visit, const struct claimant *claimant, struct ss_error *error)
{
    for (;;) {
        uint64_t changes = visit->served->roster_changes;
        struct roster roster;
        ss_status status = roster_read(visit->served->database, &roster, error);
        const struct user *user = NULL;

        if (!status && (status = recognise(visit, &roster, claimant, &user, error)) == SS_REFUSED)
            refuse(claimant->credential.kind, error);
        if (!status) {
            memcpy(visit->user, user->name, sizeof visit->user);
            visit->role = user->role;
            visit->since = host_clock();
        }
        roster_wipe(&roster);
        if (status || (status = visit_begin(visit, changes, error)) != SS_REFUSED)
            return status;
    }
}

/* A damaged page must not stop the server, so the file is opened once more. The host chooses what is found at
 * its path, and only this database has this server's key. */
static ss_status open_to_verify(struct session *session, struct ss_error *error)
{
    const struct served *served = session->visit->served;
    struct database_settings settings = { .watch = verification_watch(&session->verification) };
    uint64_t commit = vme_anchored_commit(served->database->file);
    struct roster roster = { 0 };

    if (session_open_file(session, store_facts(vme_store(served->database->file)).path, PURPOSE_VERIFY,
                          &served->database->secret, &settings, error))
        return error->status;

    ss_status status = roster_read(session->database, &roster, error);
    if (!status && (CRYPTO_memcmp(roster.server_seed, served->server_seed, SERVER_SEED_BYTES) != 0 ||
                    vme_anchored_commit(session->database->file) < commit))
        status =
            ss_fail(error, SS_VIOLATION,
                    "integrity violation: the file at the server's path is not the database that it serves");
    roster_wipe(&roster);
    return status;
}

static ss_status admit(struct session *session, enum purpose purpose, struct ss_error *error)
{
    const struct visit *visit = session->visit;
    bool runs_sql = purpose == PURPOSE_WRITE || purpose == PURPOSE_READ;

    if (visit->served->awaits_claim && purpose != PURPOSE_MANAGE)
        return explain_unclaimed(error);
    if (visit->role == ROLE_NONE ? purpose != PURPOSE_MANAGE : visit->role != ROLE_OWNER && !runs_sql)
        return explain_role(visit->role, error);
    if (purpose == PURPOSE_VERIFY)
        return open_to_verify(session, error);
    session->database = visit->served->database;
    session->purpose = runs_sql && visit->role == ROLE_READER ? PURPOSE_READ : purpose;
    return runs_sql ? session_start_sql(session, error) : SS_OK;
}

static ss_status welcome(struct session *session, struct ss_error *error)
{
    const struct visit *visit = session->visit;
    struct writer *output = &session->output;

    session->request_bytes_max = visit->served->limits.message_bytes;
    write_u8(output, ITEM_SESSION);
    write_u64(output, visit->id);
    write_text(output, visit->user);
    write_u8(output, (uint8_t)visit->role);
    write_u64(output, session->request_bytes_max);
    write_text(output, enclave_facts().backend);
    write_u8(output, visit->served->awaits_claim);
    return describe_database(session, error);
}

static bool may_log_in_for(enum purpose purpose)
{
    return purpose == PURPOSE_WRITE || purpose == PURPOSE_READ || purpose == PURPOSE_VERIFY ||
           purpose == PURPOSE_BACK_UP || purpose == PURPOSE_MANAGE;
}

/* Passwords are slow to check on purpose, so strangers get one worker for them at most. */
ss_status log_in(struct session *session, struct reader *request, struct ss_error *error)
{
    if (read_u32(request) != WIRE_VERSION)
        return ss_fail(error, SS_INVALID, "the server speaks version %d of the protocol: upgrade it",
                       WIRE_VERSION);

    struct claimant claimant = { .purpose = read_u8(request) };
    claimant.name = read_string(request, NULL);
    claimant.credential = read_credential(request);
    if (!reader_finished(request) || !may_log_in_for(claimant.purpose))
        return malformed(error);
    if (claimant.credential.kind == CREDENTIAL_PASSWORD &&
        session_take_turn(session, &session->visit->served->checking_password, error))
        return error->status;

    ss_status status = authenticate(session->visit, &claimant, error);
    OPENSSL_cleanse((void *)claimant.credential.bytes, claimant.credential.size);
    turn_leave(&session->visit->waiter);
    session->failed_to_authenticate = status == SS_REFUSED;
    return status || admit(session, claimant.purpose, error) ? error->status : welcome(session, error);
}
