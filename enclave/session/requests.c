/* requests.c (trusted): which request may come when and from whom, and how every reply ends. */
#include <string.h>

#include "session/locking.h"

ss_status malformed(struct ss_error *error)
{
    return ss_fail(error, SS_INVALID, "the request is malformed: is the client of another version?");
}

ss_status explain_role(enum role role, struct ss_error *error)
{
    return ss_fail(error, SS_REFUSED, "%s",
                   role == ROLE_NONE
                       ? "a recovery key only manages users: enrol yourself with `sqlshield user add`"
                       : "only an owner may do that");
}

ss_status explain_unclaimed(struct ss_error *error)
{
    return ss_fail(error, SS_REFUSED,
                   "the database has not been claimed yet: an owner must run `sqlshield user claim` first");
}

bool keep_item(struct writer *output, size_t start)
{
    if (writer_reserve(output, REPLY_TAIL_ROOM) && output->size <= WIRE_PAYLOAD_MAX - REPLY_TAIL_ROOM)
        return true;
    writer_rewind(output, start);
    return false;
}

void write_notice(struct writer *output, const char *notice)
{
    if (notice) {
        write_u8(output, ITEM_NOTICE);
        write_text(output, notice);
    }
}

static void end_reply(struct session *session, size_t start, const struct ss_error *error)
{
    struct writer *output = &session->output;
    sqlite3 *db = session->connection.db;

    if (error) {
        write_u8(output, ITEM_ERROR);
        write_error(output, error);
    }
    write_u8(output, ITEM_END);
    write_u8(output, db && !sqlite3_get_autocommit(db));
    write_u64(output, db ? (uint64_t)sqlite3_changes64(db) : 0);
    write_u64(output, db ? (uint64_t)sqlite3_total_changes64(db) : 0);
    write_u64(output, db ? (uint64_t)sqlite3_last_insert_rowid(db) : 0);
    frame_end(output, start);
    session->last_failed = error != NULL;
}

/* A stranger gets one request. */
void session_refuse(struct session *session, const struct ss_error *error)
{
    end_reply(session, frame_begin(&session->output, FRAME_REPLY), error);
    session->is_over |= session->visit && session->purpose == SESSION_CLOSED;
}

ss_status session_take_turn(struct session *session, struct turn *turn, struct ss_error *error)
{
    if (is_cancelled(session->cancel))
        return ss_fail(error, SS_CANCELLED, "interrupted");
    if (turn_take(turn, &session->visit->waiter, true))
        return SS_OK;
    session->is_parked = !session->has_waited_enough && session_patience(session);
    ss_fail(error, SS_BUSY,
            "database is locked: other sessions have kept it busy for %llu ms. Try again; PRAGMA "
            "busy_timeout, or "
            ".timeout in the shell, waits longer",
            (unsigned long long)session_patience(session));
    error->sqlite_code = SQLITE_BUSY;
    return SS_BUSY;
}

#define FOR(purpose) (1U << (purpose))
enum {
    WITH_SQL = FOR(SESSION_IN_MEMORY) | FOR(PURPOSE_WRITE) | FOR(PURPOSE_READ),
    WITH_KV = FOR(PURPOSE_WRITE) | FOR(PURPOSE_READ),
    ANY_FILE = FOR(SESSION_IN_MEMORY) - 1 - FOR(SESSION_CLOSED),
    MANAGING = FOR(PURPOSE_WRITE) | FOR(PURPOSE_MANAGE)
};

/* Who may ask: a session within this process, and a server's by its role. */
#define BY(role) (1U << (role))
enum {
    LOCAL = BY(ROLE_LAST + 1),
    OWNERS = BY(ROLE_OWNER) | LOCAL,
    USER_ADMINISTRATORS = OWNERS | BY(ROLE_NONE),
    REMOTE = LOCAL - 1,
    ANYONE = LOCAL | REMOTE
};

enum {
    WRITES = 1, /* outside SQL, which finds out by itself */
    BEFORE_A_CLAIM = 2,
    NOT_IF_LOCKED = 4
};

static const struct rule {
    request_handler *handle;
    unsigned purposes, askers, traits;
} rules[] = {
    [FRAME_PREPARE] = { prepare_statement, WITH_SQL, ANYONE, 0 },
    [FRAME_EXECUTE] = { execute_statement, WITH_SQL, ANYONE, 0 },
    [FRAME_EXECUTE_NEXT] = { execute_next, WITH_SQL, ANYONE, 0 },
    [FRAME_FETCH] = { fetch_rows, WITH_SQL, ANYONE, 0 },
    [FRAME_BATCH] = { run_batch, WITH_SQL, ANYONE, 0 },
    [FRAME_REBUILD] = { rebuild_schema, WITH_SQL, ANYONE, 0 },
    [FRAME_READ_IMAGE] = { read_image, WITH_SQL, ANYONE, 0 },
    [FRAME_KV_GREET] = { greet_kv, WITH_KV, REMOTE, 0 },
    [FRAME_KV_PUT] = { put_value, WITH_KV, REMOTE, 0 },
    [FRAME_KV_PUT_PAYLOAD] = { put_payload, WITH_KV, REMOTE, 0 },
    [FRAME_KV_GET] = { get_value, WITH_KV, REMOTE, 0 },
    [FRAME_KV_DELETE] = { delete_value, WITH_KV, REMOTE, 0 },
    [FRAME_KV_REPORT] = { report_payload, WITH_KV, REMOTE, 0 },
    [FRAME_TRANSFER] = { transfer_schema, WITH_SQL, LOCAL, 0 },
    [FRAME_OPEN] = { open_in_memory, FOR(SESSION_CLOSED), LOCAL, 0 },
    [FRAME_OPEN_FILE] = { open_file, FOR(SESSION_CLOSED), LOCAL, 0 },
    [FRAME_LOG_IN] = { log_in, FOR(SESSION_CLOSED), REMOTE, BEFORE_A_CLAIM },
    [FRAME_CLOSE] = { close_database, FOR(SESSION_IN_MEMORY) | ANY_FILE, ANYONE, BEFORE_A_CLAIM },
    [FRAME_SERVE] = { serve_database, FOR(PURPOSE_SERVE), LOCAL, 0 },
    [FRAME_LIST_KEYS] = { list_keys, ANY_FILE, OWNERS, BEFORE_A_CLAIM },
    [FRAME_DESCRIBE_KEEPER] = { describe_keeper, ANY_FILE, ANYONE, BEFORE_A_CLAIM },
    [FRAME_LIST_KEEPER_NOTES] = { list_keeper_notes, FOR(SESSION_CLOSED), LOCAL, 0 },
    [FRAME_ADD_KEY] = { add_key, MANAGING, OWNERS, WRITES | NOT_IF_LOCKED },
    [FRAME_ROTATE_KEY] = { rotate_key, MANAGING, OWNERS, WRITES | NOT_IF_LOCKED },
    [FRAME_LIST_USERS] = { list_users, MANAGING | FOR(PURPOSE_READ), USER_ADMINISTRATORS, BEFORE_A_CLAIM },
    [FRAME_ADD_USER] = { add_user, MANAGING, USER_ADMINISTRATORS, WRITES | NOT_IF_LOCKED },
    [FRAME_REMOVE_USER] = { remove_user, MANAGING, USER_ADMINISTRATORS, WRITES | NOT_IF_LOCKED },
    [FRAME_CLAIM] = { claim_database, FOR(PURPOSE_MANAGE), BY(ROLE_OWNER), WRITES | BEFORE_A_CLAIM },
    [FRAME_READ_POLICY] = { read_policy, MANAGING | FOR(PURPOSE_READ), OWNERS, BEFORE_A_CLAIM },
    [FRAME_APPLY] = { apply_approved, FOR(PURPOSE_MANAGE), BY(ROLE_OWNER), WRITES },
    [FRAME_READ_SHARE] = { read_share, FOR(PURPOSE_MANAGE), BY(ROLE_OWNER), 0 },
    [FRAME_VERIFY] = { verify_file, FOR(PURPOSE_VERIFY), OWNERS, 0 },
    [FRAME_COPY] = { copy_file, FOR(PURPOSE_BACK_UP) | FOR(PURPOSE_RESTORE), LOCAL, 0 },
    [FRAME_READ_BACKUP] = { read_backup, FOR(PURPOSE_BACK_UP), BY(ROLE_OWNER), 0 },
};

static ss_status check_visitor(struct session *session, const struct rule *rule, struct ss_error *error)
{
    const struct visit *visit = session->visit;

    if (rule->askers == LOCAL)
        return ss_fail(error, SS_REFUSED, "a server's session can name no file");
    if (!(rule->askers & BY(visit->role)))
        return explain_role(visit->role, error);
    /* In this order: the last claim locks the database before it opens it. */
    if (visit->served->awaits_claim && !(rule->traits & BEFORE_A_CLAIM))
        return explain_unclaimed(error);
    if (visit->served->is_locked && rule->traits & NOT_IF_LOCKED)
        return ss_fail(error, SS_REFUSED,
                       "the database is locked: its users change only by `sqlshield policy apply`, and its "
                       "keys with its owners");
    return SS_OK;
}

static ss_status dispatch(struct session *session, enum frame_type type, struct reader *request,
                          struct ss_error *error)
{
    const struct rule *rule = (size_t)type < COUNT_OF(rules) ? &rules[type] : NULL;
    struct vme *vme = session->database ? session->database->vme : NULL;

    if (vme && vme_violation(vme) && type != FRAME_CLOSE)
        return vme_explain(vme, SS_VIOLATION, error);
    if (!rule || !rule->handle || (!session->visit && !(rule->askers & LOCAL)))
        return malformed(error);
    if (session->visit && check_visitor(session, rule, error))
        return error->status;
    if (!(rule->purposes & FOR(session->purpose)))
        return malformed(error);
    if (session->visit && rule->traits & WRITES &&
        session_take_turn(session, &session->visit->served->writing, error))
        return error->status;
    if (rule->purposes == WITH_SQL && end_outdated_reading(session, error))
        return error->status;
    return rule->handle(session, request, error);
}

/* Whether the request can only see a snapshot for which an earlier one has taken a ticket. */
static bool stays_in_snapshot(const struct session *session, enum frame_type type)
{
    sqlite3 *db = session->connection.db;

    return (size_t)type < COUNT_OF(rules) && rules[type].purposes == WITH_SQL && db &&
           !sqlite3_get_autocommit(db) && sqlite3_txn_state(db, "main") != SQLITE_TXN_NONE;
}

/* Another incarnation may have fenced this one, so a reply waits until the keeper has denied that after the
 * request came. A request that would wait in vain is refused before it does anything. */
static ss_status dispatch_if_live(struct session *session, enum frame_type type, struct reader *request,
                                  struct ss_error *error)
{
    if (!session->visit || !session->visit->served->keeper || type == FRAME_CLOSE)
        return dispatch(session, type, request, error);

    const struct served *served = session->visit->served;
    const struct ss_error *death = vme_cause_of_death(served->database->file);
    if (death)
        *error = *death;
    if (death || keeper_is_out_of_reach(served->keeper, error))
        return error->status;

    uint64_t ticket = stays_in_snapshot(session, type) ? session->ticket : keeper_take_ticket(served->keeper);
    ss_status status = dispatch(session, type, request, error);
    if (!session->is_parked) {
        session->ticket = ticket;
        session->may_have_committed |= session->visit->waiter.turn == &served->writing;
    }
    return status;
}

/* The cause takes the place of "interrupted", and what follows that stays. */
static void explain_stop(const struct ss_error *stop, struct ss_error *error)
{
    struct ss_error interruption = *error;
    const char *rest = strchr(interruption.message, ';');

    ss_fail(error, stop->status, "%.500s%.500s", stop->message, rest ? rest : "");
    error->sqlite_code = interruption.sqlite_code;
}

void hold_replies_for(struct session *session, const struct connection *connection)
{
    if (session->visit && connection->vfs.commit_seen > session->commit_told)
        session->commit_told = connection->vfs.commit_seen;
}

/* The turn lasts as long as the write transaction. */
static void note_visit(struct session *session, ss_status status, struct ss_error *error)
{
    const struct connection *connection = &session->connection;

    if (status == SS_CANCELLED && session->stop.status)
        explain_stop(&session->stop, error);
    session->stop.status = SS_OK;
    if (connection->db && !session->database->defers)
        hold_replies_for(session, connection);
    if (session->visit->waiter.turn && !session->is_parked &&
        !(connection->db && sqlite3_txn_state(connection->db, "main") == SQLITE_TXN_WRITE))
        turn_leave(&session->visit->waiter);
}

static bool has_no_reply(struct session *session, enum frame_type type, struct reader *request)
{
    if (type == FRAME_FINISH)
        finish_statement(session, request);
    else if (type == FRAME_CANCEL && !request->left)
        session->cancels_ahead -= session->cancels_ahead > 0;
    else
        return false;
    return true;
}

/* Nothing is said with or about a commit until it is settled. If it cannot be, the reply is only that. A
 * server does the waiting for its sessions. */
void session_answer(struct session *session, enum frame_type type, struct reader *request)
{
    struct writer *output = &session->output;
    struct ss_error error;
    bool is_silent = has_no_reply(session, type, request);
    size_t start = frame_begin(output, FRAME_REPLY), items = output->size;

    session->is_parked = false;

    ss_status status = is_silent ? SS_OK : dispatch_if_live(session, type, request, &error);
    end_interrupted_queries(session);
    if (session->visit) {
        settle_rules(session, &session->connection, &error);
        note_visit(session, status, &error);
        session->is_over |=
            !session->is_parked && (session->purpose == SESSION_CLOSED || (type == FRAME_LOG_IN && status));
    } else if (session->database && (settle_rules(session, &session->connection, &error) ||
                                     database_settle(session->database, &error))) {
        status = error.status;
        writer_rewind(output, items);
    }
    if (is_silent || session->is_parked)
        writer_rewind(output, start);
    else
        end_reply(session, start, status ? &error : NULL);
}
