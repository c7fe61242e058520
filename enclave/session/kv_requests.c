/* kv_requests.c (trusted): the key-value store's requests, and who may make them. A payload is not here: the
 * visit's parcel says where the host is to put it, or to take it from. */
#include <string.h>

#include "policy/command.h"
#include "policy/compiler.h"
#include "session/session.h"
#include "sql/kv_table.h"

#define RIGHT(kind) (1U << (kind))

/* A member's grants change only by a commit, so they are looked up once for each. */
static ss_status find_rights(struct session *session, unsigned *rights, struct ss_error *error)
{
    struct connection *connection = &session->connection;
    struct visit *visit = session->visit;

    *rights = session->purpose == PURPOSE_WRITE ? ~0U : RIGHT(RULE_SELECT);
    if (connection->policy.session.role != ROLE_MEMBER)
        return SS_OK;

    uint64_t commit = vme_anchored_commit(session->database->file);
    if (!visit->kv_grants.is_known || visit->kv_grants.commit != commit) {
        connection_begin_call(connection);
        if (end_outdated_reading(session, error) || update_rules(connection, error))
            return error->status;
        visit->kv_grants.is_known = !session_is_in_transaction(session); /* whose snapshot may be older */
        visit->kv_grants.commit = commit;
        visit->kv_grants.rights = 0;
        for (enum rule_kind kind = RULE_SELECT; kind <= RULE_DELETE; kind++)
            visit->kv_grants.rights |= has_kv_grant(connection->db, visit->user, kind) ? RIGHT(kind) : 0;
    }
    *rights &= visit->kv_grants.rights;
    return SS_OK;
}

static ss_status deny(const struct session *session, enum rule_kind kind, struct ss_error *error)
{
    if (session->purpose == PURPOSE_READ && kind != RULE_SELECT)
        return ss_fail(error, SS_REFUSED, "permission denied: this session may only read");
    return ss_fail(error, SS_REFUSED, "permission denied: that takes GRANT %s ON " KV_TABLE,
                   rule_kind_names[kind]);
}

static ss_status check_right(struct session *session, enum rule_kind kind, struct ss_error *error)
{
    unsigned rights = 0;

    if (find_rights(session, &rights, error))
        return error->status;
    return rights & RIGHT(kind) ? SS_OK : deny(session, kind, error);
}

static struct kv_key read_key(struct reader *request)
{
    struct kv_key key;

    key.bytes = read_string(request, &key.size);
    request->failed |= !key.size || key.size > KV_KEY_BYTES_MAX || strlen(key.bytes) != key.size;
    return key;
}

static ss_status find_storing(struct session *session, unsigned *storing, struct ss_error *error)
{
    unsigned rights = 0;

    if (find_rights(session, &rights, error))
        return error->status;
    *storing =
        (rights & RIGHT(RULE_INSERT) ? KV_MAY_ADD : 0U) | (rights & RIGHT(RULE_UPDATE) ? KV_MAY_REPLACE : 0U);
    return *storing ? SS_OK : deny(session, RULE_INSERT, error);
}

static ss_status store(struct session *session, struct kv_entry *entry, unsigned storing,
                       struct ss_error *error)
{
    ss_status status = kv_store(session->database->kv, entry, storing, error);

    session->may_have_committed |= !status;
    return status == SS_REFUSED ? deny(session, storing & KV_MAY_ADD ? RULE_UPDATE : RULE_INSERT, error)
                                : status;
}

ss_status greet_kv(struct session *session, struct reader *request, struct ss_error *error)
{
    (void)session;
    return reader_finished(request) ? SS_OK : malformed(error);
}

ss_status put_value(struct session *session, struct reader *request, struct ss_error *error)
{
    struct kv *kv = session->database->kv;
    struct kv_key key = read_key(request);
    struct kv_entry *entry = NULL;
    size_t size = 0;
    const char *value = read_string(request, &size);
    unsigned storing = 0;

    if (!reader_finished(request) || size > KV_VALUE_BYTES_MAX)
        return malformed(error);
    if (find_storing(session, &storing, error) ||
        kv_make_entry(kv, key, size > KV_SMALL_BYTES_MAX ? KV_BY_ENCLAVE : KV_SMALL, size, &entry, error))
        return error->status;

    ss_status status = kv_write_value(kv, &session->connection.kv_tools, entry, value)
                           ? store(session, entry, storing, error)
                           : explain_no_heap(error);
    kv_release(kv, entry);
    return status;
}

/* It runs twice: to find a place, and once the payload is there. */
ss_status put_payload(struct session *session, struct reader *request, struct ss_error *error)
{
    struct parcel *parcel = &session->visit->parcel;
    struct kv_key key = read_key(request);
    size_t size = read_u32(request);
    const uint8_t *secret = read_bytes(request, sizeof(struct payload_secret));
    unsigned storing = 0;

    if (!reader_finished(request) || !size || size > KV_VALUE_BYTES_MAX)
        return malformed(error);
    if (find_storing(session, &storing, error))
        return error->status;
    if (parcel->state == PARCEL_ARRIVED)
        return store(session, parcel->entry, storing, error);
    if (kv_make_entry(session->database->kv, key, KV_BY_CLIENT, size, &parcel->entry, error))
        return error->status;
    memcpy(kv_inner_bytes(parcel->entry), secret, sizeof(struct payload_secret));
    parcel->state = PARCEL_AWAITED;
    session->is_parked = true;
    return SS_OK;
}

static ss_status write_opened(struct session *session, struct kv_entry *entry, struct ss_error *error)
{
    struct writer *output = &session->output;
    size_t start = output->size;

    write_u8(output, ITEM_VALUE);
    write_u32(output, entry->size);

    uint8_t *value = writer_reserve(output, entry->size);
    if (value && open_kv_value(&session->connection, entry, value, error)) {
        writer_rewind(output, start);
        return error->status;
    }
    output->size += value ? entry->size : 0;
    return keep_item(output, start) ? SS_OK : explain_no_heap(error);
}

ss_status get_value(struct session *session, struct reader *request, struct ss_error *error)
{
    struct visit *visit = session->visit;
    struct kv_key key = read_key(request);
    bool takes_payload = read_u8(request);

    if (!reader_finished(request))
        return malformed(error);
    if (check_right(session, RULE_SELECT, error))
        return error->status;

    struct kv_entry *entry = kv_find(session->database->kv, key);
    if (entry && entry->form == KV_BY_CLIENT && takes_payload) {
        write_u8(&session->output, ITEM_PAYLOAD);
        write_u32(&session->output, entry->size);
        write_bytes(&session->output, kv_inner_bytes(entry), sizeof(struct payload_secret));
        visit->parcel = (struct parcel){ entry, PARCEL_OUTGOING };
        visit->may_report_payload = true;
        return SS_OK;
    }

    ss_status status = entry ? write_opened(session, entry, error) : SS_OK;
    kv_release(session->database->kv, entry);
    return status;
}

ss_status delete_value(struct session *session, struct reader *request, struct ss_error *error)
{
    struct kv_key key = read_key(request);

    if (!reader_finished(request))
        return malformed(error);
    if (check_right(session, RULE_DELETE, error))
        return error->status;
    if (kv_delete(session->database->kv, key)) {
        write_u8(&session->output, ITEM_DELETED);
        session->may_have_committed = true;
    }
    return SS_OK;
}

/* It is the client's word: the payload may also have been changed on its way there. */
ss_status report_payload(struct session *session, struct reader *request, struct ss_error *error)
{
    if (!reader_finished(request) || !session->visit->may_report_payload)
        return malformed(error);
    session->visit->may_report_payload = false;
    database_log(session->database, EVENT_BAD_PAYLOAD);
    return SS_OK;
}
