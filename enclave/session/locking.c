#include "session/locking.h"

#include <string.h>

#include <openssl/crypto.h>

#include "store/kept.h"

#define SPLIT_KEY_LABEL "split among the owners"

struct splitting {
    roster_edit *edit;
    const void *context;
    struct polynomial polynomial;
};

/* Only the start of a server, or whoever has the turn to write, comes here. */
struct builds this_build(void)
{
    static struct builds own;
    static const uint8_t none[BUILD_BYTES];

    if (!own.count)
        own_measurement(own.measurements[0]);
    own.count = !enclave_facts().can_seal || memcmp(own.measurements[0], none, sizeof none) != 0;
    return own;
}

ss_status check_builds(const struct builds *builds, struct ss_error *error)
{
    struct builds own = this_build();

    for (size_t i = 0; own.count && i < builds->count; i++)
        if (memcmp(builds->measurements[i], own.measurements[0], BUILD_BYTES) == 0)
            return SS_OK;
    return ss_fail(error, SS_REFUSED,
                   "the builds that the owners allow must include the one that is running");
}

ss_status bind_builds(struct database *database, const struct builds *builds, struct ss_error *error)
{
    if (!store_keeper(vme_store(database->file)))
        return ss_fail(error, SS_INVALID,
                       "a locked database needs a keeper, or its host could undo what the owners decide");
    return check_builds(builds, error) ? error->status
                                       : store_bind_builds(vme_store(database->file), builds, error);
}

static ss_status edit_and_split(struct roster *roster, const void *context, struct ss_error *error)
{
    const struct splitting *splitting = context;
    ss_status status = splitting->edit(roster, splitting->context, error);

    roster->quorum.polynomial = splitting->polynomial;
    return status;
}

ss_status change_and_split_anew(struct database *database, roster_edit *edit, const void *context,
                                struct ss_error *error)
{
    struct splitting splitting = { edit, .context = context };
    struct secret key = { .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
    ss_status status =
        random_bytes(&splitting.polynomial, sizeof splitting.polynomial) ? SS_OK : explain_no_heap(error);

    memcpy(key.bytes, splitting.polynomial.coefficients[0], key.size);
    if (!status)
        status = roster_change(database, (struct key_change){ .add = &key, .label = SPLIT_KEY_LABEL },
                               edit_and_split, &splitting, error);
    OPENSSL_cleanse(&splitting, sizeof splitting);
    OPENSSL_cleanse(&key, sizeof key);
    return status;
}

ss_status void_old_shares(struct database *database, struct ss_error *error)
{
    for (;;) {
        struct header header;
        uint64_t commit = 0;
        uint32_t oldest = 0, count = 0;

        if (vme_read_header(database->file, &header, &commit, error))
            return error->status;
        for (size_t i = header.key_slot_count; i--;)
            if (strcmp(header.key_slots[i].label, SPLIT_KEY_LABEL) == 0) {
                oldest = header.key_slots[i].number;
                count++;
            }
        OPENSSL_cleanse(&header, sizeof header);
        if (count < 2)
            return SS_OK;
        if (database_change_keys(database, &(struct key_change){ .remove = oldest, .rotates = true }, error))
            return error->status;
    }
}

/* From 1; 0 for NULL. No change moves it without a new split. */
static uint8_t number_of(const struct roster *roster, const struct user *owner)
{
    uint8_t number = 0;

    for (const struct user *user = roster->users; user && owner && user <= owner; user++)
        if (user->role == ROLE_OWNER)
            number++;
    return number;
}

static ss_status mark_locked(struct roster *roster, const void *threshold, struct ss_error *error)
{
    (void)error;
    roster->awaits_claim = false;
    roster->quorum = (struct quorum){ *(const uint8_t *)threshold, .builds = this_build() };
    return SS_OK;
}

/* Only an enclave that has made the database afresh takes a claim. So each owner, by making their own, learns
 * that no other has ever seen its keys. */
ss_status claim_locked(struct session *session, uint8_t threshold, struct ss_error *error)
{
    struct served *served = session->visit->served;
    struct builds builds = this_build();
    struct roster roster;
    ss_status status = roster_read(session->database, &roster, error);
    uint32_t claims = served->claims | 1U << number_of(&roster, roster_find(&roster, session->visit->user));
    size_t owners = number_of(&roster, roster.count ? &roster.users[roster.count - 1] : NULL);
    unsigned earlier = roster.quorum.threshold;

    roster_wipe(&roster);
    if (status)
        return status;
    if (earlier && threshold != earlier)
        return ss_fail(error, SS_REFUSED,
                       "this is a locked database that was restored: claim it with --lock %u", earlier);
    if (served->claims && threshold != served->claimed_threshold)
        return ss_fail(
            error, SS_REFUSED,
            "another owner has claimed it with --lock %u: agree on that, or have the host start it again",
            served->claimed_threshold);
    if (threshold < THRESHOLD_MIN || threshold > owners)
        return ss_fail(error, SS_INVALID,
                       "a lock takes the approval of %d to all of the owners, and this database has %zu",
                       THRESHOLD_MIN, owners);
    if (bind_builds(session->database, &builds, error))
        return error->status;
    served->claims = claims;
    served->claimed_threshold = threshold;
    if (claims != (2U << owners) - 2) {
        write_notice(&session->output,
                     "It opens once every other owner has claimed it too, before its server next stops");
        return SS_OK;
    }
    if (change_and_split_anew(session->database, mark_locked, &threshold, error))
        return error->status;
    served->is_locked = true;
    served->awaits_claim = false;
    write_notice(&session->output, "It is locked. Each owner must now fetch their share of the recovery key, "
                                   "with `sqlshield policy share`");
    return SS_OK;
}

ss_status read_share(struct session *session, struct reader *request, struct ss_error *error)
{
    struct roster roster = { 0 };
    struct share share = { 0 };
    ss_status status =
        reader_finished(request) ? roster_read(session->database, &roster, error) : malformed(error);
    const struct user *owner = status ? NULL : roster_find_key(&roster, session->visit->key);

    if (!status &&
        (!roster.quorum.threshold || !owner || !session->visit->has_key || owner->role != ROLE_OWNER))
        status = ss_fail(error, SS_INVALID, "only the owners of a locked database have shares");
    if (!status &&
        !share_make(&share, &roster.quorum.polynomial, roster.quorum.threshold, number_of(&roster, owner)))
        status = explain_no_heap(error);
    if (!status) {
        write_u8(&session->output, ITEM_SHARE);
        write_bytes(&session->output, &share, sizeof share);
    }
    roster_wipe(&roster);
    OPENSSL_cleanse(&share, sizeof share);
    return status;
}
