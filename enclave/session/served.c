#include "session/served.h"

#include <string.h>

#include <openssl/crypto.h>

static struct lock lock = LOCK_INITIALIZER;
static struct served served = { .writing.lock = LOCK_INITIALIZER,
                                .checking_password.lock = LOCK_INITIALIZER };
static struct visit *visits;
static _Atomic uint64_t count;

bool served_begin(struct database *database, const struct server_limits *limits, const struct roster *roster)
{
    lock_acquire(&lock);

    bool is_free = !served.database;
    if (is_free) {
        served.database = database;
        served.keeper = store_keeper(vme_store(database->file));
        served.limits = *limits;
        served.revoked_at = served.claims = 0;
        served.is_locked = roster->quorum.threshold;
        served.awaits_claim = roster->awaits_claim;
        memcpy(served.server_seed, roster->server_seed, SERVER_SEED_BYTES);
    }
    lock_release(&lock);
    return is_free;
}

struct served *served_now(void)
{
    lock_acquire(&lock);

    struct served *now = served.database ? &served : NULL;
    lock_release(&lock);
    return now;
}

struct database *served_end(void)
{
    lock_acquire(&lock);

    struct database *database = served.database;
    served.database = NULL;
    OPENSSL_cleanse(served.server_seed, SERVER_SEED_BYTES);
    lock_release(&lock);
    return database;
}

ss_status visit_begin(struct visit *visit, uint64_t roster_changes, struct ss_error *error)
{
    ss_status status = SS_OK;

    lock_acquire(&lock);
    if (count >= served.limits.connections) {
        status = ss_fail(error, SS_BUSY,
                         "the server has its limit of %llu connections: try again later, or raise its "
                         "--max-connections",
                         (unsigned long long)served.limits.connections);
    } else if (roster_changes != served.roster_changes) {
        status = SS_REFUSED;
    } else {
        visit->is_listed = true;
        visit->next = visits;
        visits = visit;
        count++;
    }
    lock_release(&lock);
    return status;
}

void visit_end(struct visit *visit)
{
    struct visit **place = &visits;

    if (!visit->is_listed)
        return;
    lock_acquire(&lock);
    while (*place != visit)
        place = &(*place)->next;
    *place = visit->next;
    visit->is_listed = false;
    count--;
    lock_release(&lock);
}

uint64_t visit_count(void)
{
    return count;
}

static void dismiss(struct visit *visit, const char *cause)
{
    visit->dismissal = cause;
    *visit->waiter.untrusted_called = 1;
}

void visits_revoke(const char *user)
{
    lock_acquire(&lock);
    served.roster_changes++;
    for (struct visit *visit = visits; visit; visit = visit->next)
        if (sqlite3_stricmp(visit->user, user) == 0)
            dismiss(visit, "an owner has changed or removed your user: connect again");
    lock_release(&lock);
}

static void end_session(sqlite3_context *call, int argument_count, sqlite3_value **arguments)
{
    const struct visit *asking = sqlite3_user_data(call);
    bool is_found = false;

    (void)argument_count;
    if (asking && asking->role != ROLE_OWNER) {
        sqlite3_result_error(call, "only an owner may end a session", -1);
        return;
    }

    bool is_id = asking && sqlite3_value_numeric_type(*arguments) == SQLITE_INTEGER;
    lock_acquire(&lock);
    for (struct visit *visit = visits; is_id && visit && !is_found; visit = visit->next)
        if ((is_found = visit->id == (uint64_t)sqlite3_value_int64(*arguments)))
            dismiss(visit, "an owner has ended your session, and any open transaction was rolled back");
    lock_release(&lock);
    sqlite3_result_int(call, is_found);
}

static void write_visit(struct writer *rows, const struct visit *visit, const struct visit *asking)
{
    static const char *const transports[] = { [LINK_TCP] = "tcp", [LINK_SHM] = "shm", [LINK_RDMA] = "rdma" };
    static const char *const states[] = { "idle", "in transaction", "running", "waiting" };
    size_t state = visit->state; /* GCC reads an atomic subscript as a plain one */

    list_number(rows, (int64_t)visit->id);
    list_text(rows, visit->user);
    list_text(rows, role_names[visit->role]);
    list_text(rows, transports[visit->kind]);
    list_text(rows, visit->peer);
    list_number(rows, visit->since / 1000);
    list_text(rows, states[state]);
    list_number(rows, (int64_t)visit->requests);
    list_number(rows, visit == asking);
    list_number(rows, (int64_t)visit->milliseconds);
}

static ss_status list_sessions(void *context, struct writer *rows, struct ss_error *error)
{
    const struct visit *asking = context;

    (void)error;
    lock_acquire(&lock);
    for (const struct visit *visit = visits; asking && visit; visit = visit->next)
        if (asking->role == ROLE_OWNER || strcmp(visit->user, asking->user) == 0)
            write_visit(rows, visit, asking);
    lock_release(&lock);
    return SS_OK;
}

static const struct listing sessions_listing = {
    "sqlshield_sessions",
    "CREATE TABLE x(id, user, role, transport, peer, since, state, requests, is_own, milliseconds HIDDEN)",
    10, list_sessions
};

int register_visits(sqlite3 *db, struct visit *visit)
{
    int code = register_listing(db, &sessions_listing, visit);

    return code ? code
                : sqlite3_create_function(db, "sqlshield_end_session", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                          visit, end_session, NULL, NULL);
}
