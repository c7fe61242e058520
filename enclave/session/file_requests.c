/* file_requests.c (trusted): the requests that work on a database's file as a whole. docs/protocol.md is the
 * layout. */
#include <openssl/crypto.h>

#include "session/session.h"

ss_status verify_file(struct session *session, struct reader *request, struct ss_error *error)
{
    struct verification *verification = &session->verification;
    struct writer *output = &session->output;
    const char *notice = NULL;

    if (!reader_finished(request) || verification->report)
        return malformed(error);
    if (verification_step(verification, session->database, error))
        return error->status;
    write_u8(output, ITEM_PROGRESS);
    write_u64(output, verification->checked);
    write_u64(output, verification->page_count);
    if (verification->checked < verification->page_count) {
        write_u8(output, ITEM_MORE);
        return SS_OK;
    }

    size_t start = output->size;
    /* A sealed slot is the host's, and so is the keeper's. */
    bool may_name_tables = session->visit || !is_unattended(session->database->secret.kind);
    ss_status status = verification_report(verification, may_name_tables ? session->database : NULL,
                                           session->cancel, output, &notice, error);
    write_notice(output, notice);
    return keep_item(output, start) || status ? status : explain_no_heap(error);
}

ss_status copy_file(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *path = read_path(request);
    struct vme_view source = { .file = session->database->file };
    struct store *target = NULL;
    bool restores = session->purpose == PURPOSE_RESTORE;
    struct anchor_choice anchor;

    read_anchor_choice(request, &anchor);
    if (!reader_finished(request) || (anchor.kind && !restores))
        return malformed(error);

    ss_status status = vme_begin_read(&source);
    if (status)
        return vme_explain(session->database->vme, status, error);
    if (!(status = store_create_copy(path, vme_store(source.file), &target, error)) &&
        !(restores && (status = store_choose_anchor(target, &anchor, error))) &&
        !(status = vme_fill_store(session->database->vme, target, &source, session->cancel, error)))
        write_database(&session->output, store_facts(target).header, store_facts(target).commit, false);
    store_close(target);
    vme_end_read(&source);
    return status;
}

static ss_status begin_backup(struct session *session, struct ss_error *error)
{
    struct header header;

    backup_destroy(session->backup);
    if (backup_create(session->database, session->cancel, &session->backup, &header, error))
        return error->status;
    write_database(&session->output, &header, header.commit, false);
    OPENSSL_cleanse(&header, sizeof header);
    return SS_OK;
}

ss_status read_backup(struct session *session, struct reader *request, struct ss_error *error)
{
    uint64_t offset = read_u64(request);
    size_t start = session->output.size, size = 0;

    if (!reader_finished(request) || (offset && !session->backup))
        return malformed(error);
    if (!offset && begin_backup(session, error))
        return error->status;

    uint8_t *bytes = begin_image(&session->output, backup_size(session->backup), offset, &size);
    ss_status status =
        bytes ? backup_read(session->backup, offset, bytes, size, error) : explain_no_heap(error);
    if (status)
        writer_rewind(&session->output, start);
    return status;
}
