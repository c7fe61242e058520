/* session.h (trusted): one client's stream of requests and replies. One thread at a time.
 *
 * A database in memory belongs to the session that made it: no request names it, so no other session can
 * reach it, and it ends with that session. A file opens only for a session that shows one of its secrets. */
#pragma once

#include "sql/query.h"
#include "sql/verify.h"

enum {
    SESSION_QUERIES_MAX = 256,
    /* Kept free in the output, so that a reply can always end with its error. */
    REPLY_TAIL_ROOM = 2 * SS_MESSAGE_MAX
};

struct session_query {
    struct query query;
    int described_at; /* SQLite's count of recompilations when the client last got its columns */
};

struct session {
    struct cancel cancel;
    const volatile uint64_t *untrusted_cancel;
    struct database database;
    struct connection connection;
    struct verification verification;
    struct session_query *queries[SESSION_QUERIES_MAX];
    struct writer input, output;
    size_t input_used, output_sent;
    size_t bytes_to_skip; /* the rest of a request too large for the heap */
    bool broken;
};

struct exchange {
    const uint8_t *untrusted_input;
    size_t input_size;
    uint8_t *untrusted_output;
    size_t output_capacity;
    size_t taken, given;
};

struct session *session_create(const uint64_t *untrusted_cancel);
void session_destroy(struct session *session);
/* Ends all that uses the database. */
void session_disconnect(struct session *session);
/* Takes some input, answers the whole requests that it has, and gives some output. */
ss_status session_exchange(struct session *session, struct exchange *exchange);

/* requests.c. The output must have REPLY_TAIL_ROOM to spare, twice. */
void session_answer(struct session *session, enum frame_type type, struct reader *request);
void session_refuse(struct session *session, const struct ss_error *error);

/* For the handlers, which return the reply's status. */
typedef ss_status request_handler(struct session *session, struct reader *request, struct ss_error *error);
ss_status malformed(struct ss_error *error);
/* Keeps what was written since `start` only if all of it, and the reply's end, found room. */
bool keep_item(struct writer *output, size_t start);
/* NULL writes nothing. */
void write_notice(struct writer *output, const char *notice);

/* sql_requests.c */
request_handler prepare_statement, execute_statement, fetch_rows, run_batch;
void finish_statement(struct session *session, struct reader *request);
void end_interrupted_queries(struct session *session);

/* file_requests.c */
request_handler open_in_memory, open_file, close_database, list_keys, add_key, rotate_key, verify_file,
    copy_file;
/* Both fail the request if the field is malformed. The secret is wiped from the request. */
const char *read_path(struct reader *request);
void take_secret(struct reader *request, struct secret *secret);
/* Writes one notice: that the log could not be merged, or else `notice`, which may be NULL. */
ss_status close_and_tell(struct database *database, const char *notice, struct writer *output,
                         struct ss_error *error);

/* copy_requests.c */
request_handler transfer_schema, rebuild_schema, read_image;
