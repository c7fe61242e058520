/* policy.h (untrusted): which enclaves a client will talk to. Every rule that a policy has must hold.
 * docs/sgx.md specifies the file. */
#pragma once

#include <stdio.h>

#include "attest/dcap.h"
#include "attest/quote.h"

enum {
    POLICY_MEASUREMENTS_MAX = 64,
    /* As in configs/, and as scripts/make/sgx.mk changes them for the simulator. */
    PRODUCT_SERVER = 1,
    PRODUCT_BENCH = 2,
    PRODUCT_SIMULATED_SERVER = 101,
    PRODUCT_SIMULATED_BENCH = 102,
    TCB_STATUS_COUNT = 6,
};

/* Those that a policy can accept, by Intel's names. The first always is. */
extern const struct tcb_status {
    enum dcap_result result;
    const char *name;
} tcb_statuses[TCB_STATUS_COUNT];

struct policy {
    uint8_t measurements[POLICY_MEASUREMENTS_MAX][MEASUREMENT_BYTES];
    size_t measurement_count;
    bool has_signer;
    uint8_t signer[MEASUREMENT_BYTES];
    uint16_t product;
    uint16_t least_security_version;
    bool allows_debug;
    bool accepts_tcb[TCB_STATUS_COUNT];
};

/* `name` is the file's, for errors. */
ss_status policy_parse(FILE *file, const char *name, struct policy *policy, struct ss_error *error);

/* Pure. SS_REFUSED names the first rule that fails. */
ss_status policy_check(const struct policy *policy, const struct verdict *verdict,
                       const struct claims *claims, const uint8_t data[QUOTE_DATA_BYTES],
                       struct ss_error *error);
