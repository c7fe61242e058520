/* requests.c (trusted): which request may come when, and how every reply ends. */
#include "session/session.h"

ss_status malformed(struct ss_error *error)
{
    return ss_fail(error, SS_INVALID, "the request is malformed: is the client of another version?");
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
}

void session_refuse(struct session *session, const struct ss_error *error)
{
    end_reply(session, frame_begin(&session->output, FRAME_REPLY), error);
}

/* A set of states: a file's purpose, in memory, or closed. */
#define IN(state) (1U << (state))
enum {
    MEMORY = 0,
    CLOSED = PURPOSE_RESTORE + 1,
    ANY_FILE = IN(CLOSED) - 1 - IN(MEMORY),
    WITH_SQL = IN(MEMORY) | IN(PURPOSE_WRITE) | IN(PURPOSE_READ)
};

static ss_status dispatch(struct session *session, enum frame_type type, struct reader *request,
                          struct ss_error *error)
{
    static const struct {
        enum frame_type type;
        unsigned states;
        request_handler *handle;
    } handlers[] = {
        { FRAME_PREPARE, WITH_SQL, prepare_statement },
        { FRAME_EXECUTE, WITH_SQL, execute_statement },
        { FRAME_FETCH, WITH_SQL, fetch_rows },
        { FRAME_BATCH, WITH_SQL, run_batch },
        { FRAME_OPEN, IN(CLOSED), open_in_memory },
        { FRAME_OPEN_FILE, IN(CLOSED), open_file },
        { FRAME_CLOSE, IN(MEMORY) | ANY_FILE, close_database },
        { FRAME_LIST_KEYS, ANY_FILE, list_keys },
        { FRAME_ADD_KEY, IN(PURPOSE_WRITE), add_key },
        { FRAME_ROTATE_KEY, IN(PURPOSE_WRITE), rotate_key },
        { FRAME_VERIFY, IN(PURPOSE_VERIFY), verify_file },
        { FRAME_COPY, IN(PURPOSE_BACK_UP) | IN(PURPOSE_RESTORE), copy_file },
        { FRAME_TRANSFER, WITH_SQL, transfer_schema },
        { FRAME_REBUILD, WITH_SQL, rebuild_schema },
        { FRAME_READ_IMAGE, WITH_SQL, read_image },
    };
    struct vme *vme = session->database.vme;

    if (vme && vme_violation(vme) && type != FRAME_CLOSE)
        return vme_explain(vme, SS_VIOLATION, error);
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (handlers[i].type == type &&
            handlers[i].states & IN(vme ? (unsigned)session->database.purpose : CLOSED))
            return handlers[i].handle(session, request, error);
    return malformed(error);
}

/* Nothing is said with or about a commit until it is settled. If it cannot be, the reply is only that. */
void session_answer(struct session *session, enum frame_type type, struct reader *request)
{
    struct ss_error error;

    if (type == FRAME_FINISH) {
        finish_statement(session, request);
        database_settle(&session->database, &error);
        return;
    }

    size_t start = frame_begin(&session->output, FRAME_REPLY), items = session->output.size;
    ss_status status = dispatch(session, type, request, &error);
    end_interrupted_queries(session);
    if (database_settle(&session->database, &error)) {
        status = error.status;
        writer_rewind(&session->output, items);
    }
    end_reply(session, start, status ? &error : NULL);
}
