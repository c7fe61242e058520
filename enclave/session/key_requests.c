/* key_requests.c (trusted): the requests on a database's key slots. docs/protocol.md is the layout. */
#include <string.h>

#include <openssl/crypto.h>

#include "session/session.h"

static void write_key(struct session *session, const struct key_slot *slot)
{
    struct writer *output = &session->output;

    write_u8(output, ITEM_KEY);
    write_u32(output, slot->number);
    write_u8(output, (uint8_t)slot->kind);
    write_bytes(output, slot->name, KEY_NAME_BYTES);
    write_u64(output, slot->added);
    write_u8(output,
             !session->visit && memcmp(slot->name, store_facts(vme_store(session->database->file)).key_name,
                                       KEY_NAME_BYTES) == 0);
    write_text(output, slot->label);
}

static ss_status write_keys(struct session *session, bool only_the_last, struct ss_error *error)
{
    size_t start = session->output.size;
    struct header header;
    uint64_t commit = 0;

    if (vme_read_header(session->database->file, &header, &commit, error))
        return error->status;
    for (size_t i = 0; i < header.key_slot_count; i++)
        if (!only_the_last || i + 1 == header.key_slot_count)
            write_key(session, &header.key_slots[i]);
    OPENSSL_cleanse(&header, sizeof header);
    return keep_item(&session->output, start) ? SS_OK : explain_no_heap(error);
}

ss_status list_keys(struct session *session, struct reader *request, struct ss_error *error)
{
    return reader_finished(request) ? write_keys(session, false, error) : malformed(error);
}

ss_status add_key(struct session *session, struct reader *request, struct ss_error *error)
{
    struct secret secret;
    struct key_change change = { .add = &secret };

    take_secret(request, &secret);
    change.label = read_string(request, NULL);

    ss_status status =
        reader_finished(request) ? database_change_keys(session->database, &change, error) : malformed(error);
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
    if (database_change_keys(session->database, &change, error))
        return error->status;
    if (session->visit && change.remove)
        visits_revoke("");
    write_notice(&session->output, database_take_notice(session->database));
    return SS_OK;
}
