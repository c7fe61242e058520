/* admission.c (keeper): who may use an account: a host that its operator has named and, unless the operator
 * waived that, an attested enclave on it. */
#include <string.h>

#include "attest/policy.h"
#include "channel/identity.h"
#include "keeper/caller.h"

ss_status refuse_malformed(struct ss_error *error)
{
    return ss_fail(error, SS_INVALID, "the request is malformed: is the enclave of another version?");
}

/* A stranger does not learn which names exist. */
static ss_status check_host(const struct caller *caller, struct ss_error *error)
{
    for (size_t i = 0; i < caller->account.host_count; i++)
        if (memcmp(caller->account.hosts[i], caller->host, PUBLIC_KEY_BYTES) == 0)
            return SS_OK;
    return ss_fail(error, SS_REFUSED,
                   "it does not allow this host a database of that name. Its operator can, with: sqlshield "
                   "keeper allow %s --host %s",
                   caller->name, public_key_format(caller->host).text);
}

ss_status check_admission(const struct caller *caller, struct ss_error *error)
{
    const struct builds *builds = &caller->account.builds;
    bool is_listed = !builds->count;

    if (check_host(caller, error))
        return error->status;
    for (size_t i = 0; i < builds->count; i++)
        is_listed |= memcmp(builds->measurements[i], caller->measurement, BUILD_BYTES) == 0 &&
                     (!caller->is_debug || caller->account.builds_may_debug);
    return is_listed ? SS_OK
                     : ss_fail(error, SS_REFUSED,
                               "the database is bound to other builds of the enclave. Run one of those: only "
                               "the database itself can admit another");
}

/* A database's own list takes the place of the policy's rules on the enclave, but not of those on the
 * platform. */
static struct policy policy_for(const struct policy *general, const struct account *account)
{
    struct policy policy = *general;

    if (account->builds.count) {
        policy = (struct policy){ .measurement_count = account->builds.count,
                                  .product = PRODUCT_SERVER,
                                  .allows_debug = account->builds_may_debug };
        memcpy(policy.measurements, account->builds.measurements, sizeof account->builds.measurements);
        memcpy(policy.accepts_tcb, general->accepts_tcb, sizeof policy.accepts_tcb);
    }
    return policy;
}

static ss_status check_quote(struct caller *caller, const uint8_t *quote, size_t size, struct ss_error *error)
{
    struct claims claims;

    if (!size)
        return ss_fail(
            error, SS_REFUSED,
            "it admits only an attested enclave to this database, and this one shows no quote. That "
            "takes a build for SGX hardware and Intel's DCAP packages, or else a name that was "
            "allowed with --unattested");
    if (!caller->policy)
        return ss_fail(
            error, SS_REFUSED,
            "it has no policy to judge a quote by. Its operator must start it with --attestation-policy");

    struct policy policy = policy_for(caller->policy, &caller->account);
    if (quote_check(&policy, quote, size, caller->binding, error) || quote_parse(quote, size, &claims, error))
        return error->status;
    memcpy(caller->measurement, claims.measurement, BUILD_BYTES);
    caller->is_debug = claims.debug;
    return SS_OK;
}

ss_status greet_caller(struct caller *caller, struct reader *request, struct writer *reply,
                       struct ss_error *error)
{
    uint8_t signature[SIGNATURE_BYTES];
    size_t name_size = 0, quote_size = 0;

    if (read_u32(request) != KEEPER_VERSION)
        return ss_fail(error, SS_INVALID, "it speaks version %d of the keeper's protocol: upgrade it",
                       KEEPER_VERSION);

    const char *name = read_string(request, &name_size);
    read_into(request, caller->id, sizeof caller->id);
    read_into(request, caller->token, sizeof caller->token);
    read_into(request, caller->measurement, sizeof caller->measurement);
    read_into(request, caller->host, sizeof caller->host);
    read_into(request, signature, sizeof signature);

    const uint8_t *quote = (const uint8_t *)read_string(request, &quote_size);
    if (!reader_finished(request) || !is_kept_name(name) || strlen(name) != name_size)
        return refuse_malformed(error);
    memcpy(caller->name, name, name_size + 1);
    if (!has_signed(caller->host, caller->binding, sizeof caller->binding, signature))
        return ss_fail(error, SS_REFUSED, "the host's signature is not for this connection");
    if (account_read(caller->ledger, name, &caller->account, error) || check_host(caller, error) ||
        (caller->account.attests && check_quote(caller, quote, quote_size, error)) ||
        check_admission(caller, error))
        return error->status;
    caller->is_admitted = true;
    write_u8(reply, caller->account.attests);
    return SS_OK;
}
