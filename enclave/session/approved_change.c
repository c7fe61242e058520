/* approved_change.c (trusted): APPLY, which runs a script that a quorum of owners has signed, with every
 * right. It holds either SQL or changes of the roster: those are separate commits, and the host could let
 * only one happen. */
#include <string.h>

#include <openssl/crypto.h>

#include "common/approval.h"
#include "policy/compiler.h"
#include "session/locking.h"

struct applying {
    struct connection *connection;
    struct roster before, after;
    bool has_sql, changes_roster, changes_shares;
};

static ss_status check_approvals(const struct applying *applying, const struct approved *approved,
                                 struct reader approvals, struct ss_error *error)
{
    const struct roster *roster = &applying->before;
    bool has_approved[USERS_MAX] = { false };
    unsigned count = 0;

    while (approvals.left) {
        struct approval approval;

        read_into(&approvals, &approval, sizeof approval);

        const struct user *owner = roster_find_key(roster, approval.owner);
        if (approvals.failed || !owner || owner->role != ROLE_OWNER)
            return ss_fail(error, SS_REFUSED, "one of the approvals is not an owner's: leave it out");
        if (has_approved[owner - roster->users])
            return ss_fail(error, SS_REFUSED, "two of the approvals are by %s: each owner counts once",
                           owner->name);
        if (!approval_is_for(&approval, approved))
            return ss_fail(error, SS_REFUSED,
                           "the approval by %s is for another text, or for a policy that has changed since: "
                           "ask for a new one",
                           owner->name);
        has_approved[owner - roster->users] = true;
        count++;
    }
    if (count < roster->quorum.threshold)
        return ss_fail(error, SS_REFUSED,
                       "that takes the approval of %u owners, and has %u: see `sqlshield policy approve`",
                       roster->quorum.threshold, count);
    return SS_OK;
}

static void scan_hex(struct scan *scan, const char *prefix, uint8_t *bytes, size_t size, const char *what)
{
    struct scan start = *scan;
    struct name text = scan_name(scan, what);
    size_t skipped = strlen(prefix), found = 0;

    if (!scan->expected &&
        (sqlite3_strnicmp(text.text, prefix, (int)skipped) != 0 ||
         !OPENSSL_hexstr2buf_ex(bytes, size, &found, text.text + skipped, '\0') || found != size)) {
        *scan = start;
        scan->expected = what;
    }
}

static ss_status drop_user(struct applying *applying, const char *name, struct ss_error *error)
{
    const struct user *user = roster_find(&applying->after, name);

    applying->changes_shares |= user && user->role == ROLE_OWNER;
    return roster_remove(&applying->after, name, error);
}

static ss_status create_user(struct applying *applying, struct scan *scan, bool replaces,
                             struct ss_error *error)
{
    struct name name = scan_name(scan, "a user's name");
    uint8_t key[PUBLIC_KEY_BYTES];
    enum role role = ROLE_READER;
    struct user user;

    scan_requires(scan, "ROLE");
    while (role <= ROLE_LAST && !scan_takes(scan, role_names[role]))
        role++;
    if (role != ROLE_OWNER && role != ROLE_MEMBER && !scan->expected)
        return ss_fail(error, SS_SQL, "in a locked database a user's role is owner or member");
    scan_requires(scan, "KEY");
    scan_hex(scan, "ed25519:", key, sizeof key, "what `sqlshield user identity` prints, in quotes");
    if (scan_end(scan, error) ||
        user_create(&user, name.text, role, (struct credential){ CREDENTIAL_KEY, key, sizeof key }, error))
        return error->status;

    bool exists = roster_find(&applying->after, name.text);
    if (exists && !replaces)
        return ss_fail(error, SS_SQL, "there is a user %s already: use CREATE OR REPLACE USER", user.name);
    if (exists ? drop_user(applying, name.text, error)
               : forget_grantee(applying->connection, name.text, error))
        return error->status;
    applying->changes_shares |= role == ROLE_OWNER;
    return roster_add(&applying->after, &user, error);
}

static void allow_builds(struct builds *builds, struct scan *scan)
{
    builds->count = 0;
    do
        scan_hex(scan, "", builds->measurements[builds->count++], BUILD_BYTES,
                 "an MRENCLAVE of 64 hexadecimal digits, in quotes");
    while (builds->count < BUILDS_MAX && scan_takes(scan, ","));
    if (scan_sees(scan, ","))
        scan->expected = "at most 4 builds";
}

static void require_approvals(struct applying *applying, struct scan *scan)
{
    char digits[4];
    uint8_t threshold = THRESHOLD_MIN;

    while (threshold <= THRESHOLD_MAX &&
           !scan_takes(scan, sqlite3_snprintf(sizeof digits, digits, "%d", threshold)))
        threshold++;
    if (threshold > THRESHOLD_MAX)
        scan->expected = "a number from 2 to 16";
    scan_requires(scan, "APPROVALS");
    applying->after.quorum.threshold = threshold;
    applying->changes_shares = true;
}

static ss_status run_sql(struct connection *connection, struct scan *scan, struct ss_error *error)
{
    static const char *const not_atomic[] = { "BEGIN",     "COMMIT",  "END",    "ROLLBACK",
                                              "SAVEPOINT", "RELEASE", "ATTACH", "VACUUM" };
    struct query query;
    size_t used = 0;

    for (size_t i = 0; i < COUNT_OF(not_atomic); i++)
        if (scan_sees(scan, not_atomic[i]))
            return ss_fail(error, SS_SQL, "a change is one transaction, so it cannot hold %s", not_atomic[i]);

    ss_status status = query_prepare(&query, connection, scan->token, strlen(scan->token), &used, error);
    for (bool has_row = query.statement; has_row && !status;)
        status = query_step(&query, &has_row, error);
    query_finalize(&query);
    scan->size = used;
    scan_skip(scan);
    return status;
}

/* Leaves the scan on its semicolon, or past that. */
static ss_status run_statement(struct applying *applying, struct scan *scan, struct ss_error *error)
{
    bool replaces = scan_takes_all(scan, "CREATE OR REPLACE USER");

    if (replaces || scan_takes_all(scan, "CREATE USER")) {
        if (create_user(applying, scan, replaces, error))
            return error->status;
    } else if (scan_takes_all(scan, "DROP USER")) {
        struct name name = scan_name(scan, "a user's name");

        if (scan_end(scan, error) || drop_user(applying, name.text, error) ||
            forget_grantee(applying->connection, name.text, error))
            return error->status;
    } else if (scan_takes_all(scan, "ALLOW BUILD")) {
        allow_builds(&applying->after.quorum.builds, scan);
    } else if (scan_takes(scan, "REQUIRE")) {
        require_approvals(applying, scan);
    } else {
        applying->has_sql = true;
        return run_sql(applying->connection, scan, error);
    }
    applying->changes_roster = true;
    return scan_end(scan, error);
}

static ss_status run_script(struct applying *applying, const char *script, struct ss_error *error)
{
    for (struct scan scan = scan_of(script); scan.size;) {
        int32_t start = (int32_t)(scan.token - script);

        if (!scan_takes(&scan, ";") && run_statement(applying, &scan, error)) {
            error->offset = start;
            return error->status;
        }
    }
    if (applying->has_sql && applying->changes_roster)
        return ss_fail(
            error, SS_SQL,
            "a change holds either SQL, or statements on users, builds and approvals: make two of it");
    return roster_check(&applying->after, error) || check_builds(&applying->after.quorum.builds, error)
               ? error->status
               : publish_rules(applying->connection, error);
}

static ss_status commit_sql(struct applying *applying, const char *script, struct reader approvals,
                            struct ss_error *error)
{
    struct connection *connection = applying->connection;
    struct approved approved;
    struct atomic atomic;
    char *policy = NULL;

    connection->vfs.will_write = true;

    bool failed =
        atomic_begin(&atomic, connection, true, error) ||
        describe_policy(connection, &applying->before, &policy, error) ||
        (!approved_of(&approved, policy, strlen(policy), script, strlen(script)) && explain_no_heap(error)) ||
        check_approvals(applying, &approved, approvals, error) || run_script(applying, script, error);
    sqlite3_free(policy);
    return atomic_end(&atomic, failed ? error->status : SS_OK, error);
}

static ss_status take_users(struct roster *roster, const void *context, struct ss_error *error)
{
    const struct roster *after = context;

    roster->quorum = after->quorum;
    roster->count = 0;
    for (size_t i = 0; i < after->count; i++)
        if (roster_add(roster, &after->users[i], error))
            return error->status;
    return SS_OK;
}

static ss_status commit_roster(struct database *database, const struct applying *applying,
                               struct ss_error *error)
{
    const struct roster *before = &applying->before, *after = &applying->after;

    if (bind_builds(database, &after->quorum.builds, error) ||
        (applying->changes_shares
             ? change_and_split_anew(database, take_users, after, error)
             : roster_change(database, (struct key_change){ 0 }, take_users, after, error)))
        return error->status;
    for (const struct user *user = before->users; user < before->users + before->count; user++) {
        const struct user *now = roster_find(after, user->name);

        if (!now || now->role != user->role ||
            memcmp(now->verifier, user->verifier, sizeof now->verifier) != 0)
            visits_revoke(user->name);
    }
    return SS_OK;
}

ss_status apply_approved(struct session *session, struct reader *request, struct ss_error *error)
{
    size_t size = 0;
    const char *script = read_string(request, &size);
    struct applying applying = { 0 };

    if (request->failed || size > CHANGE_BYTES_MAX || strlen(script) != size)
        return malformed(error);
    if (!session->visit->served->is_locked)
        return ss_fail(error, SS_INVALID, "the database is not locked, so an owner can run that directly");

    bool failed = roster_read(session->database, &applying.before, error) ||
                  roster_read(session->database, &applying.after, error) ||
                  open_own_connection(session, &applying.connection, error) ||
                  commit_sql(&applying, script, *request, error);
    close_own_connection(session, applying.connection);
    failed = failed || (applying.changes_roster && commit_roster(session->database, &applying, error));
    if (!failed && applying.changes_shares)
        write_notice(
            &session->output,
            void_old_shares(session->database, error)
                ? "Each owner must fetch a new share, with `sqlshield policy share`. Warning: sessions are "
                  "reading, so the old shares still open the database until its server next starts"
                : "Each owner must fetch a new share, with `sqlshield policy share`, and keep the old one "
                  "for earlier backups");
    roster_wipe(&applying.before);
    roster_wipe(&applying.after);
    return failed ? error->status : SS_OK;
}
