/* Reading quotes and policies, and holding one to the other, without any library of Intel's. */
#include "attest/constructed.h"

#define BY_SIGNER(version) SIGNER "product_id = 1\nmin_security_version = " #version "\n"

static const struct verdict up_to_date = { .result = DCAP_UP_TO_DATE };

/* The reason for the refusal, or "accepted". */
static const char *judge(const char *text, struct verdict verdict, struct report report)
{
    static struct ss_error error;
    struct policy policy = policy_of(text);
    struct quote quote = quote_of(report);
    struct claims claims;

    assert_ok(quote_parse(quote.bytes, sizeof quote.bytes, &claims, &error));

    ss_status status = policy_check(&policy, &verdict, &claims, expected_data, &error);
    assert_true(status == SS_OK || status == SS_REFUSED);
    return status == SS_OK ? "accepted" : error.message;
}

static struct report with(size_t offset, uint8_t byte)
{
    struct report report = sound_report();

    report.bytes[offset] = byte;
    return report;
}

static void expect(const char *outcome, const char *policy, struct report report)
{
    assert_contains(judge(policy, up_to_date, report), outcome);
}

static void expect_of_result(const char *outcome, const char *policy, uint32_t result)
{
    assert_contains(judge(policy, (struct verdict){ .result = result }, sound_report()), outcome);
}

TEST(any_listed_measurement_will_do)
{
    expect("accepted", BUILD_A, sound_report());
    expect("accepted", BUILD_B BUILD_A, sound_report());
    expect("accepted", BUILD_A BUILD_B, with(MRSIGNER, 0));
    expect("MRENCLAVE is " TIMES_32("a1"), BUILD_B, sound_report());
    expect("MRENCLAVE", BUILD_B BY_SIGNER(1), sound_report());
}

TEST(every_byte_of_an_identity_and_of_the_data_counts)
{
    for (size_t i = 0; i < MEASUREMENT_BYTES; i++) {
        expect("MRENCLAVE", BUILD_A, with(MRENCLAVE + i, 0));
        expect("MRSIGNER", BUILD_A SIGNER, with(MRSIGNER + i, 0));
        expect("MRSIGNER", BY_SIGNER(1), with(MRSIGNER + i, 0));
    }
    for (size_t i = 0; i < QUOTE_DATA_BYTES; i++)
        expect("made for another key", BUILD_A, with(REPORTDATA + i, 0));
}

TEST(a_signer_vouches_for_builds_from_a_version_on)
{
    expect("accepted", BY_SIGNER(257), with(MRENCLAVE, 0));
    expect("accepted", BY_SIGNER(258), sound_report());
    expect("version 258, and the policy asks for at least 259", BY_SIGNER(259), sound_report());
    expect("at least 65535", BUILD_A "min_security_version = 65535", sound_report());
}

TEST(other_products_are_refused_even_if_their_measurement_is_listed)
{
    static const uint8_t others[] = { 0, PRODUCT_BENCH, PRODUCT_SIMULATED_SERVER, PRODUCT_SIMULATED_BENCH };

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        expect("product id", BY_SIGNER(1), with(ISVPRODID, others[i]));
        expect("product id", BUILD_A, with(ISVPRODID, others[i]));
    }
    expect("product id 257", BUILD_A, with(ISVPRODID + 1, 1));
    expect("accepted", BUILD_A "product_id = 257", with(ISVPRODID + 1, 1));
}

TEST(a_debug_enclave_must_be_allowed)
{
    expect("debug enclave", BUILD_A, with(FLAGS, 2));
    expect("debug enclave", BUILD_A "allow_debug = no", with(FLAGS, 7));
    expect("accepted", BUILD_A "allow_debug = yes", with(FLAGS, 7));
    expect("accepted", BUILD_A "allow_debug = yes", sound_report());
}

TEST(each_tcb_status_is_accepted_only_by_name)
{
    static const struct tcb_status statuses[] = {
        { 0xa001, "ConfigurationNeeded" },
        { 0xa002, "OutOfDate" },
        { 0xa003, "OutOfDateConfigurationNeeded" },
        { 0xa007, "SWHardeningNeeded" },
        { 0xa008, "ConfigurationAndSWHardeningNeeded" },
    };
    char policy[200];

    for (size_t listed = 0; listed < COUNT_OF(statuses); listed++) {
        snprintf(policy, sizeof policy, BUILD_A "tcb_status = %s", statuses[listed].name);
        expect_of_result(statuses[listed].name, BUILD_A, statuses[listed].result);
        expect_of_result("accepted", policy, 0);
        for (size_t i = 0; i < COUNT_OF(statuses); i++)
            expect_of_result(i == listed ? "accepted" : statuses[i].name, policy, statuses[i].result);
    }
}

TEST(no_policy_accepts_what_is_revoked_forged_unknown_or_expired)
{
    static const char loosest[] =
        BUILD_A "tcb_status = UpToDate, OutOfDate ConfigurationNeeded,SWHardeningNeeded\n"
                "tcb_status = ConfigurationAndSWHardeningNeeded, "
                "OutOfDateConfigurationNeeded\nallow_debug = yes";

    expect_of_result("accepted", loosest, 0xa001);
    expect_of_result("accepted", loosest, 0xa003);
    expect_of_result("not genuine", loosest, 0xa004);
    expect_of_result("revoked", loosest, 0xa005);
    expect_of_result("does not vouch", loosest, 0xa006);
    expect_of_result("result 0xa009", loosest, 0xa009);
    assert_contains(judge(loosest, (struct verdict){ .expired = true }, sound_report()), "expired");
}

TEST(a_policy_that_names_nobody_accepts_nobody)
{
    struct policy empty = { .accepts_tcb = { true } };
    struct claims claims = { 0 };
    struct ss_error error;

    assert_int_equal(policy_check(&empty, &up_to_date, &claims, claims.data, &error), SS_REFUSED);
}

/* From the heap, so that a sanitizer sees any read past the end. */
static void expect_unreadable(const char *reason, struct quote quote, size_t size)
{
    uint8_t *exact = calloc(1, size + !size);
    struct claims claims;
    struct ss_error error;

    memcpy(exact, quote.bytes, size < sizeof quote ? size : sizeof quote);
    assert_int_equal(quote_parse(exact, size, &claims, &error), SS_REFUSED);
    assert_contains(error.message, reason);
    free(exact);
}

TEST(a_quote_has_exactly_the_size_that_it_states)
{
    struct quote quote = quote_of(sound_report());

    for (size_t size = 0; size < sizeof quote; size++)
        expect_unreadable("malformed", quote, size);
    expect_unreadable("malformed", quote, sizeof quote + 1);
    memset(quote.bytes + 432, 0xff, 4);
    expect_unreadable("malformed", quote, sizeof quote);
    memcpy(quote.bytes + 432, &(uint32_t){ QUOTE_BYTES_MAX + 1 - 436 }, 4);
    expect_unreadable("malformed", quote, QUOTE_BYTES_MAX + 1);
}

TEST(other_kinds_of_quote_are_refused)
{
    static const struct {
        uint8_t header[8];
        const char *reason;
    } kinds[] = {
        { { 4, 0, 2, 0, 0x81 }, "TDX" }, { { 3, 0, 2, 0, 0x81 }, "TDX" },
        { { 2, 0, 1 }, "version 2" },    { { 4, 0, 2 }, "version 4" },
        { { 5, 0, 2 }, "version 5" },    { { 3, 1, 2 }, "version 259" },
        { { 3, 0, 3 }, "malformed" },    { { 3, 0, 2, 0, 0, 0, 0, 1 }, "malformed" },
    };
    struct quote quote = quote_of(sound_report());

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        memcpy(quote.bytes, kinds[i].header, sizeof kinds[i].header);
        expect_unreadable(kinds[i].reason, quote, sizeof quote);
    }
}

TEST(the_lines_of_version_can_be_pasted)
{
    static const char pasted[] =
        "\xef\xbb\xbf# ours\r\n\r\nMRENCLAVE: " TIMES_32("A1") " ; this release\r\n"
                                                               "    MRSIGNER: " TIMES_32("5e");

    expect("accepted", pasted, sound_report());
    expect("MRSIGNER", pasted, with(MRSIGNER, 0));
}

static void expect_invalid(const char *text, size_t size, const char *message)
{
    struct policy policy;
    struct ss_error error;

    assert_int_equal(parse_policy(text, size, &policy, &error), SS_INVALID);
    assert_contains(error.message, message);
}

TEST(a_faulty_policy_is_an_error_that_names_the_line)
{
    static const char *const cases[][2] = {
        { "", "p.ini names no enclave" },
        { "# nothing\nproduct_id = 1\nmin_security_version = 1\n", "p.ini names no enclave" },
        { "\n" SIGNER, "p.ini, line 2: this would accept all" },
        { SIGNER "product_id = 1", "line 1: this would accept all" },
        { SIGNER "min_security_version = 1", "line 1: this would accept all" },
        { BUILD_A "mrsinger = 1", "line 2: unknown key" },
        { BUILD_A "[other]\n" BUILD_B, "line 3: a policy has no sections" },
        { BUILD_A "allow_debug\nworse = 1", "line 2: expected KEY = VALUE" },
        { BUILD_A "allow_debug = maybe\nworse", "line 2: expected yes or no" },
        { SIGNER SIGNER, "line 2: that key is already set" },
        { "mrenclave =", "line 1: expected 64" },
        { "mrenclave = " TIMES_32("a"), "line 1: expected 64" },
        { "mrenclave = " TIMES_32("aa") "aa", "line 1: expected 64" },
        { "mrenclave = " TIMES_32("aa") " aa", "line 1: expected 64" },
        { "mrsigner = " TIMES_32("ag"), "line 1: expected 64" },
        { BUILD_A "product_id = 2", "line 2: that is the id of a benchmark" },
        { BUILD_A "product_id = 101", "line 2: that is the id of a benchmark" },
        { BUILD_A "product_id = 102", "line 2: that is the id of a benchmark" },
        { BUILD_A "product_id = 65537", "line 2: expected a number" },
        { BUILD_A "min_security_version = 65536", "line 2: expected a number" },
        { BUILD_A "min_security_version = -1", "line 2: expected a number" },
        { BUILD_A "min_security_version = 0x10", "line 2: expected a number" },
        { BUILD_A "min_security_version =", "line 2: expected a number" },
        { BUILD_A "tcb_status = UpToDate, Revoked", "line 2: expected some of" },
        { BUILD_A "tcb_status = OutOf", "line 2: expected some of" },
        { BUILD_A "tcb_status =", "line 2: expected some of" },
        { BUILD_A "#" TIMES_32("comments") "allow_debug = yes", "line 2: the line is too long" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_invalid(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    expect_invalid(BUILD_A "\0" SIGNER, sizeof(BUILD_A "\0" SIGNER) - 1, "line 2: this is not UTF-8 text");
}

TEST(the_list_of_measurements_has_an_end)
{
    static const char list[] = TIMES_32(BUILD_B BUILD_B) BUILD_A;

    expect("accepted", list + strlen(BUILD_B), sound_report());
    expect_invalid(list, strlen(list), "line 65: too many");
}

TEST(only_a_policy_that_is_absent_from_the_home_is_none)
{
    struct policy *policy;
    struct ss_error error;

    assert_ok(policy_load(NULL, &policy, &error));
    assert_null(policy);
    assert_int_equal(policy_load("missing.ini", &policy, &error), SS_HOST);
    assert_contains(error.message, "cannot read the policy missing.ini");

    assert_true(mkdir("home", 0700) == 0 && symlink("../moved.ini", "home/policy.ini") == 0);
    assert_int_equal(policy_load(NULL, &policy, &error), SS_HOST);
    assert_int_equal(policy_load("home", &policy, &error), SS_HOST);
    put_text("moved.ini", "");
    assert_int_equal(policy_load(NULL, &policy, &error), SS_INVALID);
    assert_null(policy);

    put_text("moved.ini", BUILD_A BUILD_B);
    assert_ok(policy_load(NULL, &policy, &error));
    assert_int_equal(policy->measurement_count, 2);
    policy_free(policy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_listed_measurement_will_do),
        cmocka_unit_test(every_byte_of_an_identity_and_of_the_data_counts),
        cmocka_unit_test(a_signer_vouches_for_builds_from_a_version_on),
        cmocka_unit_test(other_products_are_refused_even_if_their_measurement_is_listed),
        cmocka_unit_test(a_debug_enclave_must_be_allowed),
        cmocka_unit_test(each_tcb_status_is_accepted_only_by_name),
        cmocka_unit_test(no_policy_accepts_what_is_revoked_forged_unknown_or_expired),
        cmocka_unit_test(a_policy_that_names_nobody_accepts_nobody),
        cmocka_unit_test(a_quote_has_exactly_the_size_that_it_states),
        cmocka_unit_test(other_kinds_of_quote_are_refused),
        cmocka_unit_test(the_lines_of_version_can_be_pasted),
        cmocka_unit_test(a_faulty_policy_is_an_error_that_names_the_line),
        cmocka_unit_test(the_list_of_measurements_has_an_end),
        HOME_TEST(only_a_policy_that_is_absent_from_the_home_is_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
