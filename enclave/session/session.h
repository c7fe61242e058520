/* session.h (trusted): one client's stream of requests and replies. One thread at a time.
 *
 * A database in memory belongs to the session that made it: no request names it, so no other session can
 * reach it, and it ends with that session. A file opens only for a session that shows one of its secrets, and
 * the served database only for one that logs in. */
#pragma once

#include "common/observing.h"
#include "session/served.h"
#include "sql/backup.h"
#include "sql/query.h"
#include "sql/verify.h"

enum {
    SESSION_QUERIES_MAX = 256,
    LOG_IN_BYTES_MAX = 4096,
    /* Kept free in the output, so that a reply can always end with its error. */
    REPLY_TAIL_ROOM = 2 * SS_MESSAGE_MAX,
    IMAGE_BYTES_A_REPLY = 15 * VME_PAGE_SIZE,
    /* Beside the purposes of common/wire.h. */
    SESSION_CLOSED = 0,
    SESSION_IN_MEMORY = PURPOSE_MANAGE + 1
};

struct session_query {
    struct query query;
    int described_at;      /* SQLite's count of recompilations when the client last got its columns */
    uint64_t milliseconds; /* that a server has spent on this execution */
};

struct session {
    struct cancel *cancel;
    struct database *database; /* its own, unless it is the served one */
    struct database *shown;    /* the same, while a local session has SQL */
    unsigned purpose;
    struct connection connection;
    struct verification verification;
    struct backup *backup;
    struct session_query *queries[SESSION_QUERIES_MAX];
    struct writer input, output;
    size_t input_used, output_sent;
    size_t request_bytes_max, reply_bytes_max;
    size_t bytes_to_skip; /* the rest of a request that was too large */
    bool last_failed;
    bool is_over; /* it answers nothing more */

    /* The rest is for a server's session, which never blocks its thread to wait for another session. */
    struct visit *visit;
    struct session_query *running; /* the one whose rows this request makes */
    size_t cancels_ahead;
    struct ss_error stop; /* if its status is set, why the server is cancelling the running request */
    bool is_parked;       /* the next request waits for a turn, and is to be tried again when that comes */
    bool has_waited_enough;
    uint64_t commit_told;    /* no reply may leave before this is anchored */
    uint64_t ticket;         /* nor before the keeper, if there is one, has honoured this */
    bool may_have_committed; /* in a request whose reply has not been released */
    bool failed_to_authenticate;
};

/* `visit` is NULL within one process. */
struct session *session_create(struct cancel *cancel, struct visit *visit);
void session_destroy(struct session *session);
/* Ends all that uses the database. */
void session_disconnect(struct session *session);
/* Also gives the database up, and tells the client the cause if there is one. */
void session_end(struct session *session, const struct ss_error *cause);

/* Takes some input, unless a whole request is waiting. `copy` is copy_in for the host's bytes, else NULL. */
size_t session_take(struct session *session, const uint8_t *bytes, size_t size,
                    bool (*copy)(void *to, const void *untrusted_from, size_t size));
bool session_has_request(const struct session *session);
/* False if there is no whole request, the client has too much still to read, or the request is parked. */
bool session_answer_next(struct session *session);
bool session_is_backlogged(const struct session *session);
/* Or has rows left to fetch, which hold a snapshot. */
bool session_is_in_transaction(const struct session *session);
/* How many milliseconds a parked request waits. */
uint64_t session_patience(const struct session *session);

/* observe.c. The second may be called by any thread while the session exists. */
void session_show(struct session *session, struct database *database);
ss_status session_observe(const struct session *session, enum observation what, struct writer *rows);

/* requests.c. The output must have REPLY_TAIL_ROOM to spare, twice. */
void session_answer(struct session *session, enum frame_type type, struct reader *request);
void session_refuse(struct session *session, const struct ss_error *error);

/* For the handlers, which return the reply's status. */
typedef ss_status request_handler(struct session *session, struct reader *request, struct ss_error *error);
ss_status malformed(struct ss_error *error);
ss_status explain_role(enum role role, struct ss_error *error);
ss_status explain_unclaimed(struct ss_error *error);
/* Keeps what was written since `start` only if all of it, and the reply's end, found room. */
bool keep_item(struct writer *output, size_t start);
/* NULL writes nothing. */
void write_notice(struct writer *output, const char *notice);
/* A server's replies wait until the last commit that `connection` has seen is anchored. */
void hold_replies_for(struct session *session, const struct connection *connection);
/* For a request that has done nothing yet. It is parked if it must wait for the turn, and may. */
ss_status session_take_turn(struct session *session, struct turn *turn, struct ss_error *error);

/* sql_requests.c */
request_handler prepare_statement, execute_statement, execute_next, fetch_rows, run_batch;
void finish_statement(struct session *session, struct reader *request);
void end_interrupted_queries(struct session *session);

/* rights.c */
ss_status session_act_as_user(struct session *session, struct ss_error *error);
/* For the enclave's own SQL, with every right. Close it whatever the result. */
ss_status open_own_connection(struct session *session, struct connection **connection,
                              struct ss_error *error);
void close_own_connection(struct session *session, struct connection *connection);
/* Before and after each request. */
ss_status end_outdated_reading(struct session *session, struct ss_error *error);
ss_status settle_rules(struct session *session, struct connection *connection, struct ss_error *error);

/* open_requests.c */
request_handler open_in_memory, open_file, close_database;
ss_status session_open_file(struct session *session, const char *path, enum purpose purpose,
                            const struct secret *secret, const struct database_settings *settings,
                            struct ss_error *error);
ss_status session_start_sql(struct session *session, struct ss_error *error);
/* After session_disconnect. `outcome` is the error or else, if it has a message, a notice. */
ss_status session_close_database(struct session *session, struct ss_error *outcome);
/* Both write an ITEM_DATABASE. */
void write_database(struct writer *output, const struct header *header, uint64_t commit, bool read_only);
ss_status describe_database(struct session *session, struct ss_error *error);
/* Both fail the request if the field is malformed. The secret is wiped from the request. */
const char *read_path(struct reader *request);
void take_secret(struct reader *request, struct secret *secret);

/* kv_requests.c */
request_handler greet_kv, put_value, put_payload, get_value, delete_value, report_payload;

request_handler log_in;                                            /* login.c */
request_handler serve_database;                                    /* serve_request.c */
request_handler list_users, add_user, remove_user, claim_database; /* user_requests.c */
request_handler list_keys, add_key, rotate_key;                    /* key_requests.c */
request_handler describe_keeper, list_keeper_notes;                /* keeper_requests.c */
request_handler verify_file, copy_file, read_backup;               /* file_requests.c */
request_handler transfer_schema, rebuild_schema, read_image;       /* copy_requests.c */
/* Writes an ITEM_IMAGE, and returns the room for its `*size` bytes, or NULL. */
uint8_t *begin_image(struct writer *output, uint64_t whole_size, uint64_t offset, size_t *size);
