/* copy_requests.c (trusted): the requests that copy a whole schema out of the session, or into it.
 * docs/protocol.md is the layout. */
#include <string.h>

#include <openssl/crypto.h>

#include "session/session.h"
#include "sql/copy.h"

#define WARM_SIZE_OF_THE_OTHER MIB

/* The other file of a TRANSFER, which opens as it would for a session of its own. */
struct other_file {
    const char *path;
    enum purpose purpose;
    uint8_t id[DATABASE_ID_BYTES];
    struct secret secret;
    struct database database;
    struct connection connection;
};

/* The id shows that this is the file that the client has checked. One that is written is encrypted first. */
static ss_status open_other(struct other_file *other, struct cancel *cancel, struct ss_error *error)
{
    struct database_settings settings = { .warm_size = WARM_SIZE_OF_THE_OTHER };

    if (database_open(&other->database, other->path, other->purpose, &other->secret, &settings, error))
        return error->status;
    if (memcmp(store_facts(vme_store(other->database.file)).header->id, other->id, sizeof other->id) != 0)
        return ss_fail(error, SS_BUSY, "another database has just taken the place of %.700s: try again",
                       other->path);
    if (other->purpose == PURPOSE_WRITE && database_set_mode(&other->database, vme_default_mode, error))
        return error->status;
    return connection_open(&other->connection, &other->database, cancel, error);
}

/* Closing settles what was written, so its failure is the request's. */
static ss_status close_other(struct other_file *other, ss_status status, struct writer *output,
                             struct ss_error *error)
{
    struct ss_error outcome;
    const char *notice = database_take_notice(&other->database);

    connection_close(&other->connection);

    ss_status closing = database_close_telling(&other->database, &outcome);
    write_notice(output, !closing && *outcome.message ? outcome.message : notice);
    if (closing && !status)
        *error = outcome;
    OPENSSL_cleanse(&other->secret, sizeof other->secret);
    return status ? status : closing;
}

ss_status transfer_schema(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *schema = read_string(request, NULL);
    struct other_file other = { .path = read_path(request) };
    struct connection *own = &session->connection;

    other.purpose = read_u8(request);
    read_into(request, other.id, sizeof other.id);
    take_secret(request, &other.secret);

    bool saves = other.purpose == PURPOSE_WRITE;
    /* Loaded into a rebuilt schema, a file would show its free pages to READ_IMAGE. */
    bool loads =
        (other.purpose == PURPOSE_READ || other.purpose == PURPOSE_RESTORE) && !rebuilt_file(own, schema);
    ss_status status = reader_finished(request) && (saves || loads)
                           ? open_other(&other, session->cancel, error)
                           : malformed(error);
    if (!status)
        status = saves ? copy_schema(&other.connection, "main", own, schema, error)
                       : copy_schema(own, schema, &other.connection, "main", error);
    return close_other(&other, status, &session->output, error);
}

ss_status rebuild_schema(struct session *session, struct reader *request, struct ss_error *error)
{
    const char *schema = read_string(request, NULL), *name = read_string(request, NULL);

    return reader_finished(request) ? attach_rebuilt(&session->connection, schema, name, error)
                                    : malformed(error);
}

uint8_t *begin_image(struct writer *output, uint64_t whole_size, uint64_t offset, size_t *size)
{
    uint64_t left = offset < whole_size ? whole_size - offset : 0;

    *size = left < IMAGE_BYTES_A_REPLY ? (size_t)left : IMAGE_BYTES_A_REPLY;
    write_u8(output, ITEM_IMAGE);
    write_u64(output, whole_size);
    write_u32(output, (uint32_t)*size);

    uint8_t *bytes = writer_reserve(output, *size + REPLY_TAIL_ROOM);
    output->size += bytes ? *size : 0;
    return bytes;
}

static ss_status write_image(struct writer *output, const struct vme_view *view, uint64_t offset)
{
    size_t size = 0;
    uint8_t *bytes = begin_image(output, vme_size(view), offset, &size);

    return !bytes ? SS_NOMEM : size ? vme_read(view, offset, bytes, size) : SS_OK;
}

/* Only of a rebuilt schema, which holds nothing that SQL would not show. */
ss_status read_image(struct session *session, struct reader *request, struct ss_error *error)
{
    struct vme_view view = { .file = rebuilt_file(&session->connection, read_string(request, NULL)) };
    uint64_t offset = read_u64(request);
    size_t start = session->output.size;

    if (!reader_finished(request) || !view.file)
        return malformed(error);

    ss_status status = vme_begin_read(&view);
    if (!status)
        status = write_image(&session->output, &view, offset);
    vme_end_read(&view);
    if (!status)
        return SS_OK;
    writer_rewind(&session->output, start);
    return status == SS_NOMEM ? explain_no_heap(error) : vme_explain(session->database->vme, status, error);
}
