/* attest.h (untrusted): DCAP quotes, by Intel's libraries, which are loaded when first needed. */
#pragma once

#include <stdbool.h>

#include "common/serving.h"
#include "common/status.h"

enum {
    QUOTE_DATA_BYTES = 64
};

/* The server's side, on SGX hardware. The quote is the caller's to free. */
ss_status quote_target(uint8_t target_info[SGX_TARGET_INFO_BYTES], struct ss_error *error);
ss_status quote_create(const uint8_t report[SGX_REPORT_BYTES], uint8_t **quote, size_t *size,
                       struct ss_error *error);

/* The client's side. A policy asks for SGX hardware, and says which enclaves will do. */
struct policy;

/* From `path` or, if that is NULL, from the home, where there may be none: `*policy` is then NULL. */
ss_status policy_load(const char *path, struct policy **policy, struct ss_error *error);
void policy_free(struct policy *policy);
/* SS_REFUSED, saying why, unless the quote is genuine, carries `data` and meets the policy. */
ss_status quote_check(const struct policy *policy, const uint8_t *quote, size_t size,
                      const uint8_t data[QUOTE_DATA_BYTES], struct ss_error *error);
