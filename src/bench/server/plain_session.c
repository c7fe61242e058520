#include "bench/server/plain_session.h"

/* SQLite at its fastest: with this VFS and a mapped file, a read makes no system call. Its log takes as many
 * pages before a checkpoint as ours can. */
int native_file_open(const char *path, sqlite3 **db)
{
    int code = sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "unix-excl");

    if (code || (code = sqlite3_busy_timeout(*db, 5000)))
        return code;
    return sqlite3_exec(
        *db, "PRAGMA journal_mode = WAL; PRAGMA mmap_size = 2000000000; PRAGMA wal_autocheckpoint = 16384",
        NULL, NULL, NULL);
}

/* Nobody logs in, so a session must reach no other file. It parks where SQLite would sleep. */
bool plain_session_open(struct plain_session *session, const char *path)
{
    if (native_file_open(path, &session->db))
        return false;
    sqlite3_limit(session->db, SQLITE_LIMIT_ATTACHED, 0);
    return !sqlite3_busy_timeout(session->db, 0);
}

void plain_session_close(struct plain_session *session)
{
    for (size_t i = 0; i < PORT_STATEMENTS_MAX; i++)
        sqlite3_finalize(session->statements[i]);
    sqlite3_close(session->db);
    writer_free(&session->input);
    writer_free(&session->output);
    *session = (struct plain_session){ 0 };
}

static void describe(struct writer *output, sqlite3_stmt *statement, uint32_t id, size_t used)
{
    write_u8(output, ITEM_STATEMENT);
    write_u32(output, statement ? id : 0);
    write_u32(output, (uint32_t)used);
    write_u8(output, (uint8_t)sqlite3_stmt_isexplain(statement));
    write_u8(output, (uint8_t)sqlite3_stmt_readonly(statement));
    write_u32(output, (uint32_t)sqlite3_bind_parameter_count(statement));
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
        write_text(output, sqlite3_bind_parameter_name(statement, i));
    write_u8(output, ITEM_COLUMNS);
    write_u32(output, (uint32_t)sqlite3_column_count(statement));
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        write_text(output, sqlite3_column_name(statement, i));
        write_text(output, sqlite3_column_decltype(statement, i));
    }
}

static int prepare(struct plain_session *session, struct reader *request)
{
    const char *sql = read_string(request, NULL), *tail = sql;
    uint32_t place = 0;

    while (place < PORT_STATEMENTS_MAX && session->statements[place])
        place++;
    if (place == PORT_STATEMENTS_MAX)
        return SQLITE_NOMEM;

    int code = sqlite3_prepare_v2(session->db, sql, -1, &session->statements[place], &tail);

    if (!code)
        describe(&session->output, session->statements[place], place + 1, (size_t)(tail - sql));
    return code;
}

static int execute(sqlite3_stmt *statement, struct reader *request, struct writer *output)
{
    int code = SQLITE_OK;

    for (uint32_t count = read_u32(request), i = 1; i <= count && !code; i++)
        code = bind_value(statement, (int)i, read_value(request));
    while (!code && sqlite3_step(statement) == SQLITE_ROW) {
        write_u8(output, ITEM_ROW);
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            struct value value = column_value(statement, i);

            write_value(output, &value);
        }
    }
    code = code ? code : sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return code;
}

static void end_reply(struct plain_session *session, size_t start, int code)
{
    struct writer *output = &session->output;

    if (code) {
        struct ss_error error;

        ss_fail(&error, SS_SQL, "native failed: %s",
                sqlite3_errcode(session->db) ? sqlite3_errmsg(session->db) : sqlite3_errstr(code));
        write_u8(output, ITEM_ERROR);
        write_error(output, &error);
    }
    write_u8(output, ITEM_END);
    write_u8(output, !sqlite3_get_autocommit(session->db));
    write_u64(output, (uint64_t)sqlite3_changes64(session->db));
    write_u64(output, (uint64_t)sqlite3_total_changes64(session->db));
    write_u64(output, (uint64_t)sqlite3_last_insert_rowid(session->db));
    frame_end(output, start);
}

static bool answer(struct plain_session *session, enum frame_type type, struct reader *request)
{
    uint32_t place = type == FRAME_PREPARE ? 0 : read_u32(request) - 1;

    if (type == FRAME_PREPARE) {
        size_t start = frame_begin(&session->output, FRAME_REPLY);

        end_reply(session, start, prepare(session, request));
    } else if (place >= PORT_STATEMENTS_MAX || !session->statements[place]) {
        return false;
    } else if (type == FRAME_EXECUTE) {
        size_t start = frame_begin(&session->output, FRAME_REPLY);
        int code = execute(session->statements[place], request, &session->output);

        if ((session->is_parked = code == SQLITE_BUSY))
            writer_rewind(&session->output, start);
        else
            end_reply(session, start, code);
    } else {
        sqlite3_finalize(session->statements[place]);
        session->statements[place] = NULL;
        return type == FRAME_FINISH;
    }
    return true;
}

bool plain_session_answer(struct plain_session *session)
{
    struct reader frames = reader_of(session->input.bytes, session->input.size);
    size_t answered = 0;

    for (;;) {
        size_t size = read_u32(&frames);
        enum frame_type type = read_u8(&frames);
        struct reader request = reader_of(read_bytes(&frames, size), size);

        if (frames.failed)
            break;
        if (!answer(session, type, &request))
            return false;
        if (session->is_parked)
            break;
        answered = session->input.size - frames.left;
    }
    writer_consume(&session->input, answered);
    return !session->input.failed && !session->output.failed;
}
