/* keeper_requests.c (trusted): the requests about a database's keeper. docs/protocol.md is the layout. */
#include "session/session.h"
#include "store/kept.h"

ss_status describe_keeper(struct session *session, struct reader *request, struct ss_error *error)
{
    const struct keeper *keeper = store_keeper(vme_store(session->database->file));

    if (!reader_finished(request))
        return malformed(error);
    if (keeper) {
        write_u8(&session->output, ITEM_KEEPER);
        write_keeping(&session->output, keeper_keeping(keeper));
        write_u8(&session->output, keeper_attests(keeper));
    }
    return SS_OK;
}

/* It takes no key, since the violation log takes none. */
ss_status list_keeper_notes(struct session *session, struct reader *request, struct ss_error *error)
{
    static const uint8_t no_id[DATABASE_ID_BYTES];
    size_t start = session->output.size;
    struct keeping keeping;

    read_keeping(request, &keeping);
    if (!reader_finished(request))
        return malformed(error);

    struct keeper *keeper = keeper_create(&keeping, no_id);
    write_u8(&session->output, ITEM_NOTES);

    ss_status status = keeper ? keeper_list_notes(keeper, &session->output, error) : explain_no_heap(error);
    keeper_destroy(keeper);
    if (status)
        writer_rewind(&session->output, start);
    return status || keep_item(&session->output, start) ? status : explain_no_heap(error);
}
