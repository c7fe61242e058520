/* session.c (trusted): cuts a session's bytes into requests. They are copied in before they are looked at. */
#include "session/session.h"

#include <string.h>

#include "common/heap.h"

enum {
    INPUT_ROOM = 4096,
    INPUT_CHUNK = 256 * 1024,
    OUTPUT_BACKLOG = 64 * 1024 /* no request is started while this much is waiting for the client */
};

static bool reserve_reply(struct session *session)
{
    bool reserved = writer_reserve(&session->output, 2 * (size_t)REPLY_TAIL_ROOM) != NULL;

    writer_rewind(&session->output, session->output.size);
    return reserved;
}

/* Both buffers keep this first room for good, so even with no heap left a request can be read and refused. */
struct session *session_create(struct cancel *cancel, struct visit *visit)
{
    struct session *session = heap_zeroed(sizeof *session);

    if (!session)
        return NULL;
    session->cancel = cancel;
    session->visit = visit;
    session->request_bytes_max = visit ? LOG_IN_BYTES_MAX : WIRE_PAYLOAD_MAX;
    session->reply_bytes_max = visit ? visit->served->limits.session_memory_bytes : WIRE_PAYLOAD_MAX;
    if (reserve_reply(session) && writer_reserve(&session->input, INPUT_ROOM))
        return session;
    session_destroy(session);
    return NULL;
}

void session_disconnect(struct session *session)
{
    /* Finalizing a write that has rows left would commit it. */
    if (session->connection.db)
        sqlite3_interrupt(session->connection.db);
    end_interrupted_queries(session);
    for (size_t i = 0; i < SESSION_QUERIES_MAX; i++) {
        if (session->queries[i])
            query_finalize(&session->queries[i]->query);
        heap_free(session->queries[i]);
        session->queries[i] = NULL;
    }
    connection_close(&session->connection);
    verification_end(&session->verification);
    backup_destroy(session->backup);
    session->backup = NULL;
}

void session_end(struct session *session, const struct ss_error *cause)
{
    struct ss_error unreported;

    session_disconnect(session);
    session_close_database(session, &unreported);
    if (session->visit) {
        turn_leave(&session->visit->waiter);
        visit_end(session->visit);
    }
    session->is_over = true;
    session->is_parked = false;
    if (cause && reserve_reply(session)) {
        size_t start = frame_begin(&session->output, FRAME_GOODBYE);

        write_error(&session->output, cause);
        frame_end(&session->output, start);
    }
}

void session_destroy(struct session *session)
{
    session_end(session, NULL);
    writer_free(&session->input);
    writer_free(&session->output);
    heap_free(session);
}

/* The size of the next request with its header, or 0 until that header is in. */
static size_t next_request_size(const struct session *session)
{
    size_t waiting = session->input.size - session->input_used;

    if (waiting < WIRE_HEADER_SIZE)
        return 0;

    struct reader header = reader_of(session->input.bytes + session->input_used, waiting);
    return WIRE_HEADER_SIZE + (size_t)read_u32(&header);
}

static bool is_too_large(const struct session *session, size_t size)
{
    return size > WIRE_HEADER_SIZE + session->request_bytes_max;
}

bool session_has_request(const struct session *session)
{
    size_t size = next_request_size(session);

    return size && (size <= session->input.size - session->input_used || is_too_large(session, size));
}

static void pass_request(struct session *session)
{
    size_t size = next_request_size(session),
           present = smaller(size, session->input.size - session->input_used);

    session->bytes_to_skip = size - present;
    session->input_used += present;
    if (!session_has_request(session)) {
        writer_consume(&session->input, session->input_used);
        session->input_used = 0;
    }
}

static void refuse_unfinished_request(struct session *session)
{
    struct ss_error error;

    if (!reserve_reply(session))
        return; /* until the client has taken the output */
    pass_request(session);
    explain_no_heap(&error);
    session_refuse(session, &error);
}

size_t session_take(struct session *session, const uint8_t *bytes, size_t size,
                    bool (*copy)(void *to, const void *untrusted_from, size_t size))
{
    if (session->bytes_to_skip) {
        size = smaller(size, session->bytes_to_skip);
        session->bytes_to_skip -= size;
        return size;
    }
    if (!(size = smaller(size, INPUT_CHUNK)) || session_has_request(session))
        return 0;

    if (!writer_reserve(&session->input, size)) {
        writer_rewind(&session->input, session->input.size);
        size = session->input.capacity - session->input.size;
    }
    if (!size)
        refuse_unfinished_request(session);
    else if (!copy)
        memcpy(session->input.bytes + session->input.size, bytes, size);
    else if (!copy(session->input.bytes + session->input.size, bytes, size))
        session->is_over = true;
    session->input.size += size;
    return size;
}

static void refuse_large_request(struct session *session, size_t size)
{
    struct ss_error error;

    ss_fail(&error, SS_INVALID,
            "the request is larger than the limit of %s: split it up, or raise the server's --max-message",
            format_size(session->request_bytes_max).text);
    session_refuse(session, &error);
    session->is_over |= size > WIRE_HEADER_SIZE + (size_t)WIRE_PAYLOAD_MAX;
}

bool session_is_backlogged(const struct session *session)
{
    return session->output.size >= OUTPUT_BACKLOG;
}

bool session_answer_next(struct session *session)
{
    size_t size = next_request_size(session);

    if (session->is_over || !session_has_request(session) || session_is_backlogged(session) ||
        !reserve_reply(session))
        return false;

    struct reader request = reader_of(session->input.bytes + session->input_used, size);
    read_u32(&request);
    if (is_too_large(session, size))
        refuse_large_request(session, size);
    else
        session_answer(session, read_u8(&request), &request);
    if (!session->is_parked)
        pass_request(session);
    return !session->is_parked;
}

bool session_is_in_transaction(const struct session *session)
{
    sqlite3 *db = session->connection.db;

    return db && (!sqlite3_get_autocommit(db) || sqlite3_txn_state(db, "main") != SQLITE_TXN_NONE);
}

uint64_t session_patience(const struct session *session)
{
    return session->connection.db ? session->connection.patience : TURN_MICROSECONDS / 1000;
}
