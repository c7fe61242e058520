/* constructed.h: reports, quotes and policies that are made by hand. No quote here has a real signature. */
#pragma once

#include "attest/policy.h"
#include "attest/stand_in_dcap.h"
#include "support/temporary_home.h"

#define TIMES_32(text) TIMES_4(TIMES_4(text text))
#define TIMES_4(text) text text text text
#define BUILD_A "mrenclave = " TIMES_32("a1") "\n"
#define BUILD_B "mrenclave = " TIMES_32("b2") "\n"
#define SIGNER "mrsigner = " TIMES_32("5e") "\n"

/* Where the processor's manual puts these in a report. */
enum {
    FLAGS = 48,
    MRENCLAVE = 64,
    MRSIGNER = 128,
    ISVPRODID = 256,
    ISVSVN = 258,
    REPORTDATA = 320,
};

struct report {
    uint8_t bytes[SGX_REPORT_BYTES];
};

struct quote {
    uint8_t bytes[STAND_IN_QUOTE_BYTES];
};

static const uint8_t expected_data[QUOTE_DATA_BYTES] = TIMES_32("dd");

/* Of build A, product 1, security version 0x0102. What no rule reads is not zero. */
static inline struct report sound_report(void)
{
    struct report report;

    memset(report.bytes, 0xff, sizeof report.bytes);
    report.bytes[FLAGS] = 0xfd;
    memset(report.bytes + MRENCLAVE, 0xa1, 32);
    memset(report.bytes + MRSIGNER, 0x5e, 32);
    memcpy(report.bytes + ISVPRODID, (uint8_t[]){ 1, 0, 2, 1 }, 4);
    memcpy(report.bytes + REPORTDATA, expected_data, sizeof expected_data);
    return report;
}

static inline struct quote quote_of(struct report report)
{
    struct quote quote = { { [0] = 3, [2] = 2, [432] = 64 } };

    memcpy(quote.bytes + 48, report.bytes, 384);
    return quote;
}

static inline ss_status parse_policy(const char *text, size_t size, struct policy *policy,
                                     struct ss_error *error)
{
    FILE *file = tmpfile();

    assert_int_equal(fwrite(text, 1, size, file), size);
    rewind(file);

    ss_status status = policy_parse(file, "p.ini", policy, error);
    fclose(file);
    return status;
}

static inline struct policy policy_of(const char *text)
{
    struct policy policy;
    struct ss_error error;

    if (parse_policy(text, strlen(text), &policy, &error) != SS_OK)
        fail_msg("%s", error.message);
    return policy;
}
