/* file_requests.c (trusted): the requests that open and close a database, and those that work on its file as
 * a whole. docs/protocol.md is the layout. */
#include <string.h>

#include <openssl/crypto.h>

#include "session/session.h"

enum {
    KEY_CHANGE_TRIES = 100,
    MICROSECONDS_BETWEEN_TRIES = TURN_MICROSECONDS / KEY_CHANGE_TRIES
};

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

static void write_database(struct writer *output, const struct store *store)
{
    struct store_facts facts = store_facts(store);

    write_u8(output, ITEM_DATABASE);
    write_bytes(output, facts.header->id, DATABASE_ID_BYTES);
    write_u64(output, facts.commit);
    write_u8(output, (facts.header->flags & HEADER_ENCRYPTED) != 0);
    write_u8(output, (facts.header->flags & HEADER_BACKUP) != 0);
    write_u8(output, !facts.writable);
}

static ss_status start_sql(struct session *session, struct ss_error *error)
{
    ss_status status = connection_open(&session->connection, &session->database, &session->cancel, error);

    if (status)
        database_destroy(&session->database);
    return status;
}

ss_status open_in_memory(struct session *session, struct reader *request, struct ss_error *error)
{
    struct database_settings settings;

    if (read_settings(request, &settings, error))
        return error->status;
    if (!reader_finished(request))
        return malformed(error);
    return database_create(&session->database, settings.mode, settings.warm_size, error)
               ? error->status
               : start_sql(session, error);
}

static ss_status open_for(struct session *session, struct reader *request, struct secret *secret,
                          struct ss_error *error)
{
    struct database_settings settings;
    ss_status status = read_settings(request, &settings, error);
    const char *path = read_path(request);
    enum purpose purpose = read_u8(request);

    take_secret(request, secret);
    if (status)
        return status;
    if (!reader_finished(request) || purpose < PURPOSE_WRITE || purpose > PURPOSE_RESTORE)
        return malformed(error);
    if (purpose > PURPOSE_CREATE)
        settings.mode = NULL;
    if (purpose == PURPOSE_VERIFY)
        settings.watch = verification_watch(&session->verification);
    if ((status = database_open(&session->database, path, purpose, secret, &settings, error)))
        verification_end(&session->verification);
    return status || purpose > PURPOSE_READ ? status : start_sql(session, error);
}

ss_status open_file(struct session *session, struct reader *request, struct ss_error *error)
{
    struct secret secret;
    ss_status status = open_for(session, request, &secret, error);

    OPENSSL_cleanse(&secret, sizeof secret);
    if (status)
        return status;
    write_database(&session->output, vme_store(session->database.file));
    write_notice(&session->output, database_take_notice(&session->database));
    if (session->database.purpose == PURPOSE_CREATE || session->database.purpose == PURPOSE_ADOPT)
        database_destroy(&session->database);
    return SS_OK;
}

ss_status close_and_tell(struct database *database, const char *notice, struct writer *output,
                         struct ss_error *error)
{
    struct ss_error warning;
    bool log_remains = false;
    ss_status status = database_close(database, &log_remains, error);

    if (!status && log_remains) {
        ss_fail(&warning, SS_OK,
                "every commit is safe, but the latest are in the -log file beside the database: keep the two "
                "together. They could not be merged: %.700s",
                error->message);
        notice = warning.message;
    }
    write_notice(output, notice);
    return status;
}

ss_status close_database(struct session *session, struct reader *request, struct ss_error *error)
{
    struct ss_error notice;
    bool has_notice = false;

    if (!reader_finished(request))
        return malformed(error);
    session_disconnect(session);

    const struct store *store = vme_store(session->database.file);
    if (store && store_facts(store).log_name_is_taken) {
        ss_fail(&notice, SS_OK,
                "Note: %.700s-log is not this database's log. It was left alone, which makes commits "
                "slower: move it away",
                store_facts(store).path);
        has_notice = true;
    }
    return close_and_tell(&session->database, has_notice ? notice.message : NULL, &session->output, error);
}

/* Reads, so that the slots are the current ones. */
static ss_status write_keys(struct session *session, bool only_the_last, struct ss_error *error)
{
    struct vme_view view = { .file = session->database.file };
    struct writer *output = &session->output;
    size_t start = output->size;
    ss_status status = vme_begin_read(&view);

    if (status)
        return vme_explain(session->database.vme, status, error);

    struct store_facts facts = store_facts(vme_store(view.file));
    for (size_t i = 0; i < facts.header->key_slot_count; i++) {
        const struct key_slot *slot = &facts.header->key_slots[i];

        if (only_the_last)
            writer_rewind(output, start);
        write_u8(output, ITEM_KEY);
        write_u32(output, slot->number);
        write_u8(output, (uint8_t)slot->kind);
        write_bytes(output, slot->name, KEY_NAME_BYTES);
        write_u64(output, slot->added);
        write_u8(output, memcmp(slot->name, facts.key_name, KEY_NAME_BYTES) == 0);
        write_text(output, slot->label);
    }
    vme_end_read(&view);
    return keep_item(output, start) ? SS_OK : explain_no_heap(error);
}

ss_status list_keys(struct session *session, struct reader *request, struct ss_error *error)
{
    return reader_finished(request) ? write_keys(session, false, error) : malformed(error);
}

static ss_status change_keys(struct session *session, const struct key_change *change, struct ss_error *error)
{
    struct database *database = &session->database;
    ss_status status = SS_BUSY;

    for (unsigned tries = 0; tries < KEY_CHANGE_TRIES && status == SS_BUSY; tries++) {
        if (tries)
            vme_await_turn(database->file, MICROSECONDS_BETWEEN_TRIES);
        status = vme_change_keys(database->file, change, &database->leaves_old_pages, error);
    }
    return status;
}

ss_status add_key(struct session *session, struct reader *request, struct ss_error *error)
{
    struct secret secret;
    struct key_change change = { .add = &secret };

    take_secret(request, &secret);
    change.label = read_string(request, NULL);

    ss_status status = reader_finished(request) ? change_keys(session, &change, error) : malformed(error);
    if (!status && !(status = write_keys(session, true, error)) && secret.kind == SLOT_SEALED &&
        !enclave_facts().lives_in_epc)
        write_notice(&session->output,
                     "the simulator's sealing keys are public, so anyone who has the file can "
                     "open this slot: remove it before you store real data");
    OPENSSL_cleanse(&secret, sizeof secret);
    return status;
}

ss_status rotate_key(struct session *session, struct reader *request, struct ss_error *error)
{
    struct key_change change = { .remove = read_u32(request), .rotates = true };

    if (!reader_finished(request))
        return malformed(error);
    if (change_keys(session, &change, error))
        return error->status;
    write_notice(&session->output, database_take_notice(&session->database));
    return SS_OK;
}

ss_status verify_file(struct session *session, struct reader *request, struct ss_error *error)
{
    struct verification *verification = &session->verification;
    struct writer *output = &session->output;
    const char *notice = NULL;

    if (!reader_finished(request) || verification->report)
        return malformed(error);
    if (verification_step(verification, &session->database, error))
        return error->status;
    write_u8(output, ITEM_PROGRESS);
    write_u64(output, verification->checked);
    write_u64(output, verification->page_count);
    if (verification->checked < verification->page_count) {
        write_u8(output, ITEM_MORE);
        return SS_OK;
    }

    size_t start = output->size;
    ss_status status =
        verification_report(verification, &session->database, &session->cancel, output, &notice, error);
    write_notice(output, notice);
    return keep_item(output, start) || status ? status : explain_no_heap(error);
}

ss_status copy_file(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *path = read_path(request);
    struct vme_view source = { .file = session->database.file };
    struct store *target = NULL;

    if (!reader_finished(request))
        return malformed(error);

    ss_status status = vme_begin_read(&source);
    if (status)
        return vme_explain(session->database.vme, status, error);
    if (!(status = store_create_copy(path, vme_store(source.file), &target, error)) &&
        !(status = vme_fill_store(session->database.vme, target, &source, &session->cancel, error)))
        write_database(&session->output, target);
    store_close(target);
    vme_end_read(&source);
    return status;
}
