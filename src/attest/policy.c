#include "attest/policy.h"

#include <string.h>

const struct tcb_status tcb_statuses[TCB_STATUS_COUNT] = {
    { DCAP_UP_TO_DATE, "UpToDate" },
    { DCAP_HARDENING_NEEDED, "SWHardeningNeeded" },
    { DCAP_CONFIGURATION_NEEDED, "ConfigurationNeeded" },
    { DCAP_CONFIGURATION_AND_HARDENING_NEEDED, "ConfigurationAndSWHardeningNeeded" },
    { DCAP_OUT_OF_DATE, "OutOfDate" },
    { DCAP_OUT_OF_DATE_CONFIGURATION_NEEDED, "OutOfDateConfigurationNeeded" },
};

static ss_status check_platform(const struct policy *policy, const struct verdict *verdict,
                                struct ss_error *error)
{
    size_t status = 0;

    while (status < TCB_STATUS_COUNT && tcb_statuses[status].result != verdict->result)
        status++;
    if (verdict->result == DCAP_REVOKED)
        return ss_fail(error, SS_REFUSED, "Intel has revoked the keys of the server's processor");
    if (verdict->result == DCAP_INVALID_SIGNATURE)
        return ss_fail(error, SS_REFUSED, "the server's quote is not genuine: its signature is wrong");
    if (status == TCB_STATUS_COUNT)
        return ss_fail(error, SS_REFUSED,
                       "Intel's library does not vouch for the server's quote (result 0x%04x)",
                       verdict->result);
    if (verdict->expired)
        return ss_fail(
            error, SS_REFUSED,
            "Intel's collateral for the server's quote has expired: check this machine's clock, and "
            "refresh the service in /etc/sgx_default_qcnl.conf");
    if (!policy->accepts_tcb[status])
        return ss_fail(
            error, SS_REFUSED,
            "the server's TCB status is %s: update its firmware and settings or, to take the risk, "
            "add that to the policy's tcb_status",
            tcb_statuses[status].name);
    return SS_OK;
}

static ss_status refuse_digest(const char *name, const uint8_t digest[MEASUREMENT_BYTES],
                               struct ss_error *error)
{
    char hex[2 * MEASUREMENT_BYTES + 1];

    for (size_t i = 0; i < MEASUREMENT_BYTES; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    return ss_fail(error, SS_REFUSED, "the server's %s is %s, which is not in the policy", name, hex);
}

static bool accepts_measurement(const struct policy *policy, const uint8_t measurement[MEASUREMENT_BYTES])
{
    for (size_t i = 0; i < policy->measurement_count; i++)
        if (memcmp(policy->measurements[i], measurement, MEASUREMENT_BYTES) == 0)
            return true;
    return policy->measurement_count == 0 && policy->has_signer;
}

static ss_status check_enclave(const struct policy *policy, const struct claims *claims,
                               struct ss_error *error)
{
    if (!accepts_measurement(policy, claims->measurement))
        return refuse_digest("MRENCLAVE", claims->measurement, error);
    if (policy->has_signer && memcmp(policy->signer, claims->signer, MEASUREMENT_BYTES) != 0)
        return refuse_digest("MRSIGNER", claims->signer, error);
    if (claims->product != policy->product)
        return ss_fail(error, SS_REFUSED,
                       "the server's enclave has product id %d, and the policy asks for %d", claims->product,
                       policy->product);
    if (claims->security_version < policy->least_security_version)
        return ss_fail(error, SS_REFUSED,
                       "the server's enclave has security version %d, and the policy asks for at least %d: "
                       "upgrade the server",
                       claims->security_version, policy->least_security_version);
    if (claims->debug && !policy->allows_debug)
        return ss_fail(
            error, SS_REFUSED,
            "the server runs a debug enclave, which its host can read: build it without SGX_DEBUG");
    return SS_OK;
}

ss_status policy_check(const struct policy *policy, const struct verdict *verdict,
                       const struct claims *claims, const uint8_t data[QUOTE_DATA_BYTES],
                       struct ss_error *error)
{
    if (check_platform(policy, verdict, error) != SS_OK)
        return SS_REFUSED;
    if (memcmp(claims->data, data, QUOTE_DATA_BYTES) != 0)
        return ss_fail(
            error, SS_REFUSED,
            "the server's quote was made for another key: someone may be impersonating the server");
    return check_enclave(policy, claims, error);
}

ss_status quote_check(const struct policy *policy, const uint8_t *quote, size_t size,
                      const uint8_t data[QUOTE_DATA_BYTES], struct ss_error *error)
{
    struct claims claims;
    struct verdict verdict;

    if (size == 0)
        return ss_fail(error, SS_REFUSED, "the policy asks for SGX hardware, and the server offers no quote");
    if (quote_parse(quote, size, &claims, error) != SS_OK ||
        dcap_verify(quote, (uint32_t)size, &verdict, error) != SS_OK)
        return SS_REFUSED;
    return policy_check(policy, &verdict, &claims, data, error);
}
