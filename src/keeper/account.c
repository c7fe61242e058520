#include "keeper/account.h"

#include <string.h>

#include <openssl/rand.h>

#include "keeper/shelf.h"

#define KIND "database/"

ss_status account_read(struct ledger *ledger, const char *name, struct account *account,
                       struct ss_error *error)
{
    struct shelved shelved;
    struct reader *fields = &shelved.fields;

    *account = (struct account){ 0 };
    if (shelf_read(ledger, KIND, name, &shelved, error))
        return error->status;
    account->attests = read_u8(fields);
    read_into(fields, account->secret, sizeof account->secret);
    account->host_count = read_u8(fields);
    fields->failed |= account->host_count > ACCOUNT_HOSTS_MAX;
    read_into(fields, account->hosts, fields->failed ? 0 : account->host_count * PUBLIC_KEY_BYTES);
    account->incarnation = read_u64(fields);
    read_into(fields, account->id, sizeof account->id);
    read_into(fields, account->holder, sizeof account->holder);
    read_into(fields, account->anchor, sizeof account->anchor);
    read_into(fields, account->verifier, sizeof account->verifier);
    read_builds(fields, &account->builds);
    account->builds_may_debug = read_u8(fields);
    if (shelf_finish(&shelved, error))
        return error->status;
    account->revision = shelved.record.revision;
    return SS_OK;
}

ss_status account_write(struct ledger *ledger, const char *name, struct account *account,
                        struct ss_error *error)
{
    struct shelved shelved;
    struct writer *fields = shelf_draft(KIND, name, &shelved);

    write_u8(fields, account->attests);
    write_bytes(fields, account->secret, sizeof account->secret);
    write_u8(fields, (uint8_t)account->host_count);
    write_bytes(fields, account->hosts, account->host_count * PUBLIC_KEY_BYTES);
    write_u64(fields, account->incarnation);
    write_bytes(fields, account->id, sizeof account->id);
    write_bytes(fields, account->holder, sizeof account->holder);
    write_bytes(fields, account->anchor, sizeof account->anchor);
    write_bytes(fields, account->verifier, sizeof account->verifier);
    write_builds(fields, &account->builds);
    write_u8(fields, account->builds_may_debug);
    return shelf_write(ledger, &shelved, &account->revision, error);
}

ss_status account_list(struct ledger *ledger, ledger_visitor *visit, void *context, struct ss_error *error)
{
    return ledger_list(ledger, KIND, visit, context, error);
}

const char *account_name(const char *record_name)
{
    return record_name + strlen(KIND);
}

uint64_t commit_of(const uint8_t anchor[ANCHOR_BYTES])
{
    struct reader reader = reader_of(anchor, ANCHOR_BYTES);

    return read_u64(&reader);
}

/* A host that was once admitted without a quote may have fetched the key, so that is never hidden afterwards.
 */
static ss_status try_allowing(struct ledger *ledger, const char *name, const struct account *wanted,
                              struct account *account, bool *is_new, struct ss_error *error)
{
    if (account_read(ledger, name, account, error))
        return error->status;
    if (!(*is_new = !account->revision) && account->attests != wanted->attests)
        return ss_fail(error, SS_INVALID, "'%s' was allowed %s --unattested, and that never changes: %s",
                       name, account->attests ? "without" : "with",
                       account->attests ? "leave the flag out, or choose another name"
                                        : "add the flag, or choose another name");
    if (*is_new && RAND_priv_bytes(account->secret, sizeof account->secret) != 1)
        return ss_fail(error, SS_HOST, "OpenSSL gives no random numbers");
    account->attests = wanted->attests;
    account->host_count = wanted->host_count;
    memcpy(account->hosts, wanted->hosts, sizeof account->hosts);
    return account_write(ledger, name, account, error);
}

/* A busy database wins most races for its record, so this tries much longer than a request does. */
ss_status account_allow(struct ledger *ledger, const char *name, const struct account *wanted, bool *is_new,
                        struct ss_error *error)
{
    struct account account;
    ss_status status = SS_BUSY;

    for (unsigned tries = 0; tries < SHELF_TRIES * SHELF_TRIES && status == SS_BUSY; tries++)
        status = try_allowing(ledger, name, wanted, &account, is_new, error);
    explicit_bzero(&account, sizeof account);
    return status;
}
