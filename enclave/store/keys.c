/* keys.c (trusted): unlocking a header, and changing the key and its slots. */
#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "platform/untrusted.h"
#include "store/internal.h"

void keys_destroy(struct keys *keys)
{
    sealer_destroy(&keys->pages);
    sealer_destroy(&keys->log);
    sealer_destroy(&keys->header);
    OPENSSL_cleanse(keys->key, KEY_BYTES);
}

static ss_status derive_sealers(struct keys *keys, struct ss_error *error)
{
    if (!sealer_init(&keys->pages, keys->key, "page") && !sealer_init(&keys->log, keys->key, "log") &&
        !sealer_init(&keys->header, keys->key, "header"))
        return SS_OK;
    keys_destroy(keys);
    return store_no_memory(error);
}

static ss_status try_slots(struct store *store, const struct header *header, const struct secret *secret,
                           struct ss_error *error)
{
    ss_status status = SS_REFUSED;

    for (size_t i = 0; i < header->key_slot_count && status == SS_REFUSED; i++)
        if (!(status = key_slot_unwrap(&header->key_slots[i], secret, keys_of(store, header->file_key)->key,
                                       error)))
            memcpy(store->key_name, header->key_slots[i].name, KEY_NAME_BYTES);
    return status;
}

static bool has_slot(const struct header *header, enum slot_kind kind)
{
    for (size_t i = 0; i < header->key_slot_count; i++)
        if (header->key_slots[i].kind == kind)
            return true;
    return false;
}

/* Once another secret has opened a store the keeper's never does, lest it pass for that secret. */
static ss_status try_keeper(struct store *store, const struct header *header, struct ss_error *error)
{
    struct secret released;
    ss_status status = keeper_release(store->keeper, &released, error);

    if (!status && !(status = try_slots(store, header, &released, error)))
        store->secret = (struct secret){ .kind = SLOT_KEEPER };
    OPENSSL_cleanse(&released, sizeof released);
    return status;
}

/* `error` may hold why a key file could not be read. */
static ss_status refuse(struct store *store, const struct header *header, struct ss_error *error)
{
    static const char *const causes[] = {
        [SLOT_NONE] = "SQLSHIELD_HOME has no key file for it",
        [SLOT_KEY_FILE] = "that key is not one of its keys",
        [SLOT_PASSPHRASE] = "that is not its passphrase",
        [SLOT_RECOVERY] = "that is not its recovery key",
        [SLOT_SEALED] = "it has no slot that is sealed to this processor and build",
        [SLOT_KEEPER] = "it has no slot for its keeper",
    };
    char cause[SS_MESSAGE_MAX / 2];

    snprintf(cause, sizeof cause, "%.*s", (int)sizeof cause - 1,
             *error->message ? error->message : causes[store->secret.kind]);
    store->alarm = (struct event){ .kind = EVENT_FAILED_AUTHENTICATION };
    return ss_fail(
        error, SS_REFUSED, "cannot unlock %s: %s. It has slots for:%s%s%s%s", store->shown_path, cause,
        has_slot(header, SLOT_KEY_FILE) ? "\n  a key file: found by itself in SQLSHIELD_HOME, which "
                                          "`sqlshield key import` fills, or named with --key-file"
                                        : "",
        has_slot(header, SLOT_PASSPHRASE) ? "\n  a passphrase: --passphrase or --passphrase-file" : "",
        has_slot(header, SLOT_RECOVERY) ? "\n  a recovery key: --recovery-key or --recovery-key-file" : "",
        has_slot(header, SLOT_KEEPER) ? "\n  its keeper: only to serve, verify and back up" : "");
}

/* The key in hand is tried first, so a slot is unwrapped again only after a rotation. */
ss_status unlock_header(struct store *store, const uint8_t *block, struct header *header,
                        struct ss_error *error)
{
    static const struct secret from_the_host = { .kind = SLOT_NONE };
    struct keys *keys = keys_of(store, header->file_key);

    if (header_unseal(block, &keys->header, header))
        return SS_OK;
    keys_destroy(keys);
    *error->message = '\0';

    ss_status status = try_slots(store, header, &store->secret, error);
    if (status == SS_REFUSED && store->or_key_file)
        status = try_slots(store, header, &from_the_host, error);
    store->or_keeper &= status == SS_REFUSED;
    if (store->or_keeper && store->keeper && has_slot(header, SLOT_KEEPER))
        status = try_keeper(store, header, error);
    if (status == SS_REFUSED)
        return refuse(store, header, error);
    if (!status && !(status = derive_sealers(keys, error)) && !header_unseal(block, &keys->header, header))
        status = SS_VIOLATION;
    if (status == SS_VIOLATION)
        alarm_at(store, EVENT_MODIFIED, header->commit, 0,
                 "its header was forged. Put a backup in its place with `sqlshield restore`", error);
    return status;
}

/* The old key stays beside the new one, for the pages that have yet to be put again. */
ss_status choose_new_key(struct store *store, struct ss_error *error)
{
    struct header *header = &store->header;

    header->file_key = header->file_key == 1 ? 2 : 1;

    struct keys *keys = live_keys(store);
    keys_destroy(keys);

    bool done = random_bytes(keys->key, KEY_BYTES);
    for (size_t i = 0; i < header->key_slot_count && done; i++)
        done = key_slot_wrap(&header->key_slots[i], keys->key);
    return done ? derive_sealers(keys, error) : store_no_memory(error);
}

static ss_status no_room_for_a_slot(struct ss_error *error)
{
    return ss_fail(
        error, SS_INVALID,
        "the header has no room for another key slot (%d at most, fewer with sealed ones): remove one",
        KEY_SLOTS_MAX);
}

static ss_status create_slot(struct store *store, struct key_slot *slot, const struct secret *secret,
                             struct ss_error *error)
{
    if (secret->kind != SLOT_KEEPER)
        return key_slot_create(slot, secret, live_keys(store)->key, error);

    struct secret released;
    bool failed = keeper_release(store->keeper, &released, error) ||
                  key_slot_create(slot, &released, live_keys(store)->key, error);
    OPENSSL_cleanse(&released, sizeof released);
    return failed ? error->status : SS_OK;
}

static ss_status add_slot(struct store *store, const struct key_change *change, struct ss_error *error)
{
    struct header *header = &store->header;
    struct key_slot *slot = &header->key_slots[header->key_slot_count];

    if (header->key_slot_count == KEY_SLOTS_MAX)
        return no_room_for_a_slot(error);
    if (strlen(change->label) > KEY_LABEL_BYTES_MAX)
        return ss_fail(error, SS_INVALID, "a label can be %d bytes at most", KEY_LABEL_BYTES_MAX);
    if (create_slot(store, slot, change->add, error))
        return error->status;
    for (const struct key_slot *other = header->key_slots; other < slot; other++)
        if (memcmp(other->name, slot->name, KEY_NAME_BYTES) == 0)
            return ss_fail(error, SS_INVALID, "that key has a slot already: number %u", other->number);
    slot->number = ++header->last_key_number;
    slot->added = (uint64_t)host_clock();
    memcpy(slot->label, change->label, strlen(change->label));
    header->key_slot_count++;
    return header_has_room(header) ? SS_OK : no_room_for_a_slot(error);
}

static ss_status remove_slot(struct header *header, uint32_t number, struct ss_error *error)
{
    size_t kept = 0;

    for (size_t i = 0; i < header->key_slot_count; i++)
        if (header->key_slots[i].number != number)
            header->key_slots[kept++] = header->key_slots[i];
    if (kept == header->key_slot_count)
        return ss_fail(error, SS_INVALID, "there is no key slot %u: `sqlshield key list` shows them", number);
    header->key_slot_count = kept;
    return SS_OK;
}

static ss_status check_owner_can_open(const struct header *header, struct ss_error *error)
{
    if (has_slot(header, SLOT_KEY_FILE) || has_slot(header, SLOT_PASSPHRASE) ||
        has_slot(header, SLOT_RECOVERY))
        return SS_OK;
    return ss_fail(error, SS_INVALID, "%s: add another first, with `sqlshield key add`",
                   header->key_slot_count
                       ? has_slot(header, SLOT_KEEPER)
                             ? "the keeper's slot opens no session, and is lost with the keeper"
                             : "a sealed slot cannot be the only kind, since it dies with this processor"
                       : "the last key slot cannot be removed");
}

/* A keeper's slot is for one id, so it goes with the old anchor. */
ss_status store_choose_anchor(struct store *store, const struct anchor_choice *choice, struct ss_error *error)
{
    static const struct secret keepers = { .kind = SLOT_KEEPER };
    struct header *header = &store->header;

    if (choice->kind == ANCHOR_UNSTATED && *header->keeping.name)
        return ss_fail(
            error, SS_INVALID,
            "the database has a keeper, where it is called '%s', and a new id needs a new anchor. Add "
            "--keeper URL --keeper-key FINGERPRINT --keeper-name NEW_NAME or, for an anchor in "
            "SQLSHIELD_HOME, --no-keeper",
            header->keeping.name);
    for (size_t i = header->key_slot_count; i-- > 0;)
        if (header->key_slots[i].kind == SLOT_KEEPER)
            remove_slot(header, header->key_slots[i].number, error);
    header->keeping = choice->keeping;
    if (meet_keeper(store, error) ||
        (store->keeper && (keeper_check_vacant(store->keeper, error) ||
                           add_slot(store, &(struct key_change){ .add = &keepers, .label = "" }, error))))
        return error->status;
    return SS_OK;
}

static ss_status take_new_id(struct store *store, const struct anchor_choice *choice, struct ss_error *error)
{
    if (!store->awaits_adoption)
        return ss_fail(error, SS_INVALID, "the database was not opened to be adopted");
    store->awaits_adoption = false;
    note_anchored(store, &(struct anchor_value){ 0 });
    return random_bytes(store->id, DATABASE_ID_BYTES) ? store_choose_anchor(store, choice, error)
                                                      : store_no_memory(error);
}

/* An owner who adopts a damaged file gets what is left of it. */
static ss_status salvage_annex(struct store *store, struct ss_error *error)
{
    ss_status status = read_annex(store, error);

    if (status != SS_VIOLATION)
        return status;
    store->header.annex_size = 0;
    store->lost_annex = true;
    return SS_OK;
}

/* Only `only_added` may take away the last slot that an owner can open, or make a database without one. */
static ss_status change_slots(struct store *store, const struct key_change *change, struct ss_error *error)
{
    struct header *header = &store->header;

    if (change->only_added) {
        if (!change->add || !change->rotates)
            return ss_fail(error, SS_INVALID, "a key slot can replace the others only under a new key");
        header->key_slot_count = 0;
    }
    if ((change->add && add_slot(store, change, error)) ||
        (change->remove && remove_slot(header, change->remove, error)))
        return error->status;
    return change->remove || !header->commit ? check_owner_can_open(header, error) : SS_OK;
}

ss_status store_change_keys(struct store *store, const struct key_change *change, struct ss_error *error)
{
    store->unchanged_header = store->header;
    store->keys_changed = true;
    if (change->rotates && change->encrypts)
        store->header.flags |= HEADER_ENCRYPTED;
    if ((change->adopts && !change->anchor.only_if_current && salvage_annex(store, error)) ||
        (change->annex && edit_annex(store, change->annex, error)) || change_slots(store, change, error) ||
        ((change->rotates || change->remove) && choose_new_key(store, error)) ||
        (change->adopts && take_new_id(store, &change->anchor, error)))
        return error->status;
    return SS_OK;
}

/* Else the header would claim slots, or encryption, that the file does not have. */
void store_undo_change(struct store *store)
{
    if (store->keys_changed)
        store->header = store->unchanged_header;
    annex_clear(&store->next_annex);
    store->keys_changed = false;
}

void store_take_secret(struct store *store, const struct secret *secret)
{
    store->secret = *secret;
    memcpy(store->key_name, store->header.key_slots[0].name, KEY_NAME_BYTES);
}

ss_status store_check_recovery_key(const struct store *store, const uint8_t key[SECRET_KEY_BYTES],
                                   struct ss_error *error)
{
    struct secret secret = { .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
    uint8_t unwrapped[KEY_BYTES];
    ss_status status = SS_REFUSED;

    memcpy(secret.bytes, key, SECRET_KEY_BYTES);
    for (size_t i = 0; i < store->header.key_slot_count && status && status != SS_NOMEM; i++)
        if (store->header.key_slots[i].kind == SLOT_RECOVERY)
            status = key_slot_unwrap(&store->header.key_slots[i], &secret, unwrapped, error);
    OPENSSL_cleanse(&secret, sizeof secret);
    OPENSSL_cleanse(unwrapped, sizeof unwrapped);
    return status && status != SS_NOMEM ? SS_REFUSED : status;
}
