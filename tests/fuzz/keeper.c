/* keeper.c: an enclave's requests to the keeper, and the keeper's stored records. A record's type is a
 * request's, or else 'a' or 'n' to replace the stored account or notes, or 'c' to connect anew. Any signature
 * passes. */
#include "common/ed25519.h"
#include "fuzz/support/fuzz.h"
#include "keeper/caller.h"

static struct ledger_record account, notes;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(ledger_read) __wrap_ledger_read;
__typeof__(ledger_swap) __wrap_ledger_swap;
__typeof__(has_signed) __wrap_has_signed;

static struct ledger_record *stored(const char *name)
{
    return strncmp(name, "events", strlen("events")) == 0 ? &notes : &account;
}

static void store(struct ledger_record *record, struct reader bytes)
{
    record->revision++;
    record->size = smaller(bytes.left, sizeof record->bytes);
    read_into(&bytes, record->bytes, record->size);
}

ss_status __wrap_ledger_read(struct ledger *ledger, const char *name, struct ledger_record *record,
                             struct ss_error *error)
{
    (void)ledger, (void)error;
    *record = *stored(name);
    return SS_OK;
}

ss_status __wrap_ledger_swap(struct ledger *ledger, const char *name, uint64_t expected, const void *bytes,
                             size_t size, uint64_t *revision, struct ss_error *error)
{
    (void)ledger;
    if (stored(name)->revision != expected)
        return ss_fail(error, SS_BUSY, "it has changed");
    store(stored(name), reader_of(bytes, size));
    *revision = stored(name)->revision;
    return SS_OK;
}

bool __wrap_has_signed(const uint8_t key[PUBLIC_KEY_BYTES], const void *message, size_t size,
                       const uint8_t signature[SIGNATURE_BYTES])
{
    (void)key, (void)message, (void)size, (void)signature;
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void set_up_target(void)
{
}

/* No request takes the anchor or the incarnation back, or changes who may ask. */
static void answer(struct caller *caller, struct input_record request)
{
    uint8_t bytes[KEEPER_REPLY_BYTES_MAX];
    struct writer reply = writer_into(bytes, sizeof bytes);
    struct account before, after;
    struct ss_error error;
    bool was_sound = !account_read(NULL, "ward", &before, &error);

    if (caller_answer(caller, request.type, &request.fields, &reply, &error))
        *caller = (struct caller){ 0 };
    require(!reply.failed);
    if (!was_sound)
        return;
    require(!account_read(NULL, "ward", &after, &error));
    require(commit_of(after.anchor) >= commit_of(before.anchor));
    require(after.incarnation - before.incarnation <= 1);
    require(after.host_count == before.host_count && after.attests == before.attests);
}

void try_input(struct reader input)
{
    struct account allowed = { .host_count = 1 };
    struct caller caller = { 0 };
    struct ss_error error;

    account.revision = account.size = notes.revision = notes.size = 0;
    memset(allowed.hosts[0], 'h', PUBLIC_KEY_BYTES);
    require(!account_write(NULL, "ward", &allowed, &error));
    for (struct input_record record; take_record(&input, &record);)
        if (record.type == 'a' || record.type == 'n')
            store(record.type == 'a' ? &account : &notes, record.fields);
        else if (record.type == 'c')
            caller = (struct caller){ 0 };
        else
            answer(&caller, record);
}
