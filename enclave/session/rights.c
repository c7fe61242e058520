/* rights.c (trusted): ties a connection's policy to its session: who the user is, and what a change of the
 * rules means for replies and for other sessions. */
#include <string.h>

#include "common/heap.h"
#include "policy/command.h"
#include "policy/compiler.h"
#include "session/session.h"

static ss_status find_role(const struct policy *policy, const char *name, enum role *role,
                           struct ss_error *error)
{
    struct roster roster = { 0 };
    ss_status status =
        vme_store(policy->database->file) ? roster_read(policy->database, &roster, error) : SS_OK;
    const struct user *user = status ? NULL : roster_find(&roster, name);

    *role = user ? user->role : ROLE_NONE;
    roster_wipe(&roster);
    return status;
}

static ss_status enforce_foreign_keys(struct connection *connection, struct ss_error *error)
{
    return sqlite3_db_config(connection->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL) ? explain_no_heap(error)
                                                                                   : SS_OK;
}

ss_status session_act_as_user(struct session *session, struct ss_error *error)
{
    struct policy *policy = &session->connection.policy;
    const struct visit *visit = session->visit;

    policy->find_role = find_role;
    if (!visit)
        return SS_OK;
    policy->is_locked = visit->served->is_locked;
    policy->session.role = policy->is_locked ? ROLE_MEMBER : visit->role;
    memcpy(policy->session.user, visit->user, sizeof visit->user);
    if (policy->session.role != ROLE_MEMBER)
        return SS_OK;

    /* These run SQL of their caller's choosing with a module's rights, and a DEFAULT calls them unauthorized.
     */
    sqlite3 *db = session->connection.db;
    if (sqlite3_create_function(db, "sha3_query", 1, SQLITE_UTF8, NULL, NULL, NULL, NULL) ||
        sqlite3_create_function(db, "sha3_query", 2, SQLITE_UTF8, NULL, NULL, NULL, NULL) ||
        sqlite3_create_function(db, "rtreecheck", -1, SQLITE_UTF8, NULL, NULL, NULL, NULL))
        return explain_no_heap(error);
    return register_public_listing(db, &members_stats_listing, session->database)
               ? explain_no_heap(error)
               : enforce_foreign_keys(&session->connection, error);
}

ss_status open_own_connection(struct session *session, struct connection **connection, struct ss_error *error)
{
    struct visit *visit = session->visit;
    struct sharing sharing = { .writing = visit ? &visit->served->writing : NULL,
                               .waiter = visit ? &visit->waiter : NULL };

    if (!(*connection = heap_zeroed(sizeof **connection)))
        return explain_no_heap(error);
    if (connection_open_shared(*connection, session->database, session->cancel, sharing, error))
        return error->status;
    (*connection)->policy.session = (struct actor){ .holds_key = true, .role = ROLE_OWNER };
    (*connection)->policy.find_role = find_role;
    (*connection)->vfs.commit_seen = session->commit_told;
    return enforce_foreign_keys(*connection, error);
}

/* A failure to settle stays with the store, and so ends this request or the next. */
void close_own_connection(struct session *session, struct connection *connection)
{
    struct ss_error kept_by_the_store;

    if (!connection)
        return;
    hold_replies_for(session, connection);
    settle_rules(session, connection, &kept_by_the_store);
    connection_close(connection);
    heap_free(connection);
}

/* A snapshot has its own rules, so one from before a revocation would keep the rights. */
ss_status end_outdated_reading(struct session *session, struct ss_error *error)
{
    struct connection *connection = &session->connection;

    if (!session->visit || connection->vfs.commit_seen >= session->visit->served->revoked_at ||
        sqlite3_txn_state(connection->db, "main") != SQLITE_TXN_READ)
        return SS_OK;
    connection_begin_call(connection);
    if (update_rules(connection, error)) /* those that are loaded may be older than the snapshot */
        return error->status;
    if (!has_grants(&connection->policy.rules, session->visit->user))
        return SS_OK;
    sqlite3_interrupt(connection->db);
    end_interrupted_queries(session);
    force_rollback(connection->db);
    ss_fail(error, SS_BUSY,
            "an owner has revoked rights since this session began to read, so its transaction was rolled "
            "back: try again");
    error->sqlite_code = SQLITE_BUSY;
    return SS_BUSY;
}

/* Whatever PRAGMA synchronous says, a change of the rules is told only when it is durable. */
ss_status settle_rules(struct session *session, struct connection *connection, struct ss_error *error)
{
    struct policy *policy = &connection->policy;
    uint64_t commit = connection->vfs.commit_seen;

    if (!policy->has_changed || sqlite3_txn_state(connection->db, "main") == SQLITE_TXN_WRITE)
        return SS_OK;
    hold_replies_for(session, connection);
    if (session->visit && policy->has_revoked && commit > session->visit->served->revoked_at)
        session->visit->served->revoked_at = commit;
    policy->has_changed = policy->has_revoked = false;
    return session->visit ? SS_OK : vme_settle(session->database->file, error);
}
