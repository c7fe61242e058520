/* open_requests.c (trusted): the requests that open and close a database. docs/protocol.md is the layout. */
#include <string.h>

#include <openssl/crypto.h>

#include "common/heap.h"
#include "session/session.h"

static ss_status read_settings(struct reader *request, struct database_settings *settings,
                               struct ss_error *error)
{
    uint32_t version = read_u32(request);
    const char *mode_name = read_string(request, NULL);

    *settings = (struct database_settings){ .warm_size = read_u64(request) };
    if (version != WIRE_VERSION || request->failed ||
        (settings->warm_size && (settings->warm_size < WARM_SIZE_MIN || settings->warm_size > WARM_SIZE_MAX)))
        return malformed(error);
    return *mode_name ? parse_vme_mode(mode_name, &settings->mode, error) : SS_OK;
}

/* The request is in the session's own buffer, which is to keep no secret. */
void take_secret(struct reader *request, struct secret *secret)
{
    *secret = (struct secret){ .kind = read_u8(request) };

    const char *bytes = read_string(request, &secret->size);
    request->failed |= secret->kind > SLOT_SEALED || secret->size > sizeof secret->bytes;
    if (request->failed)
        return;
    memcpy(secret->bytes, bytes, secret->size);
    OPENSSL_cleanse((void *)bytes, secret->size);
}

/* SQLite gives some relative names, such as ":memory:", a meaning of their own. */
const char *read_path(struct reader *request)
{
    size_t size = 0;
    const char *path = read_string(request, &size);

    request->failed |= *path != '/' || strlen(path) != size || size >= VFS_PATH_BYTES;
    return path;
}

void write_database(struct writer *output, const struct header *header, uint64_t commit, bool read_only)
{
    write_u8(output, ITEM_DATABASE);
    write_bytes(output, header->id, DATABASE_ID_BYTES);
    write_u64(output, commit);
    write_u8(output, (header->flags & HEADER_ENCRYPTED) != 0);
    write_u8(output, (header->flags & HEADER_BACKUP) != 0);
    write_u8(output, read_only);
}

ss_status describe_database(struct session *session, struct ss_error *error)
{
    struct store_facts facts = store_facts(vme_store(session->database->file));
    struct header header;

    if (!session->visit) {
        write_database(&session->output, facts.header, facts.commit, !facts.writable);
        return SS_OK;
    }

    ss_status status = vme_read_header(session->database->file, &header, &facts.commit, error);
    if (!status)
        write_database(&session->output, &header, facts.commit, session->purpose == PURPOSE_READ);
    OPENSSL_cleanse(&header, sizeof header);
    return status;
}

ss_status session_close_database(struct session *session, struct ss_error *outcome)
{
    ss_status status = ss_fail(outcome, SS_OK, "%s", "");

    session_show(session, NULL);
    if (session->database && !(session->visit && session->database == session->visit->served->database)) {
        status = database_close_telling(session->database, outcome);
        heap_free(session->database);
    }
    session->database = NULL;
    session->purpose = SESSION_CLOSED;
    return status;
}

ss_status session_start_sql(struct session *session, struct ss_error *error)
{
    struct visit *visit = session->visit;
    struct sharing sharing = { 0 };
    struct ss_error unreported;

    if (visit)
        sharing = (struct sharing){ .writing = &visit->served->writing,
                                    .waiter = &visit->waiter,
                                    .only_reads = session->purpose == PURPOSE_READ,
                                    .is_owner = visit->role == ROLE_OWNER };

    ss_status status =
        connection_open_shared(&session->connection, session->database, session->cancel, sharing, error);
    if (!status)
        status = session_act_as_user(session, error);
    if (!status && register_visits(session->connection.db, visit))
        status = explain_no_heap(error);
    if (!status && !visit)
        session_show(session, session->database);
    if (status) {
        session_disconnect(session);
        session_close_database(session, &unreported);
    }
    return status;
}

/* Takes over `database`, which has opened or failed to. */
static ss_status keep_if_opened(struct session *session, struct database *database, unsigned purpose,
                                ss_status status)
{
    if (status) {
        verification_end(&session->verification);
        heap_free(database);
        return status;
    }
    session->database = database;
    session->purpose = purpose;
    return SS_OK;
}

ss_status open_in_memory(struct session *session, struct reader *request, struct ss_error *error)
{
    struct database_settings settings;

    if (read_settings(request, &settings, error))
        return error->status;
    if (!reader_finished(request))
        return malformed(error);

    struct database *database = heap_zeroed(sizeof *database);
    ss_status status = database ? database_create(database, settings.mode, settings.warm_size, error)
                                : explain_no_heap(error);
    return keep_if_opened(session, database, SESSION_IN_MEMORY, status) ? status
                                                                        : session_start_sql(session, error);
}

ss_status session_open_file(struct session *session, const char *path, enum purpose purpose,
                            const struct secret *secret, const struct database_settings *settings,
                            struct ss_error *error)
{
    struct database *database = heap_zeroed(sizeof *database);

    return keep_if_opened(session, database, purpose,
                          database ? database_open(database, path, purpose, secret, settings, error)
                                   : explain_no_heap(error));
}

static ss_status open_for(struct session *session, struct reader *request, struct secret *secret,
                          struct ss_error *error)
{
    struct database_settings settings;
    ss_status status = read_settings(request, &settings, error);
    const char *path = read_path(request);
    enum purpose purpose = read_u8(request);

    take_secret(request, secret);
    if (purpose == PURPOSE_CREATE || purpose == PURPOSE_ADOPT)
        read_anchor_choice(request, &settings.anchor);
    if (status)
        return status;
    if (!reader_finished(request) || purpose < PURPOSE_WRITE || purpose > PURPOSE_MANAGE)
        return malformed(error);
    /* A sealed slot is the host's, which has no say in whether pages are encrypted. */
    if (purpose > PURPOSE_CREATE && (purpose != PURPOSE_SERVE || secret->kind == SLOT_SEALED))
        settings.mode = NULL;
    if (purpose == PURPOSE_VERIFY)
        settings.watch = verification_watch(&session->verification);
    status = session_open_file(session, path, purpose, secret, &settings, error);
    return status || purpose > PURPOSE_READ ? status : session_start_sql(session, error);
}

ss_status open_file(struct session *session, struct reader *request, struct ss_error *error)
{
    struct secret secret;
    struct ss_error unreported;
    ss_status status = open_for(session, request, &secret, error);

    OPENSSL_cleanse(&secret, sizeof secret);
    if (status)
        return status;
    describe_database(session, error);
    write_notice(&session->output, database_take_notice(session->database));
    if (session->purpose == PURPOSE_CREATE || session->purpose == PURPOSE_ADOPT)
        session_close_database(session, &unreported);
    return SS_OK;
}

/* A server's reply waits for the commits that PRAGMA synchronous=NORMAL has let it tell of. */
ss_status close_database(struct session *session, struct reader *request, struct ss_error *error)
{
    if (!reader_finished(request))
        return malformed(error);
    hold_replies_for(session, &session->connection);
    session_disconnect(session);

    ss_status status = session_close_database(session, error);
    write_notice(&session->output, !status && *error->message ? error->message : NULL);
    return status;
}
