/* session.h (trusted): one client's stream of requests and replies. One thread at a time.
 *
 * A database in memory belongs to the session that made it: no request names it, so no other session can
 * reach it, and it ends with that session. */
#pragma once

#include "sql/query.h"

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
    const uint64_t *untrusted_cancel;
    struct database database;
    struct connection connection;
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
/* Takes some input, answers the whole requests that it has, and gives some output. */
ss_status session_exchange(struct session *session, struct exchange *exchange);

/* requests.c. The output must have REPLY_TAIL_ROOM to spare, twice. */
void session_answer(struct session *session, enum frame_type type, struct reader *request);
void session_refuse(struct session *session, const struct ss_error *error);
