/* The calls into Intel's libraries, answered by stand_in_dcap.c. It is built under both of their names, and
 * once a library of some name is loaded, dlopen looks for no other. */
#include <dlfcn.h>

#include "attest/constructed.h"

static struct stand_in *quoting, *verifying;
static struct ss_error error;

static struct stand_in *load_stand_in(const char *name)
{
    char program[PATH_MAX], folder[PATH_MAX], path[PATH_MAX];

    assert_non_null(realpath("/proc/self/exe", program));
    folder_of(program, folder);
    assert_true(format_path(path, "%s/stand-in-for-%s", folder, name));

    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    return dlsym(library, "stand_in");
}

static int use_stand_ins(void **state)
{
    (void)state;
    quoting = load_stand_in(DCAP_QUOTING_LIBRARY);
    verifying = load_stand_in(DCAP_VERIFYING_LIBRARY);
    *quoting = *verifying = (struct stand_in){ .quote_size = STAND_IN_QUOTE_BYTES };
    return 0;
}

static void expect_refusal(const char *reason, struct quote quote, size_t size)
{
    struct policy policy = policy_of(BUILD_A);

    assert_int_equal(quote_check(&policy, quote.bytes, size, expected_data, &error), SS_REFUSED);
    assert_contains(error.message, reason);
}

static void expect_no_quote(const char *reason)
{
    uint8_t *quote;
    size_t size;

    assert_int_equal(quote_create(sound_report().bytes, &quote, &size, &error), SS_HOST);
    assert_true(!quote && size == 0);
    assert_contains(error.message, reason);
}

/* Asked in another process, or Intel's libraries would stay loaded in this one. */
static int is_installed(int index)
{
    (void)index;
    return dlopen(DCAP_QUOTING_LIBRARY, RTLD_LAZY) || dlopen(DCAP_VERIFYING_LIBRARY, RTLD_LAZY);
}

TEST(a_missing_library_is_named_by_its_package)
{
    uint8_t target[SGX_TARGET_INFO_BYTES];

    if (sum_in_processes(1, is_installed))
        skip();
    assert_int_equal(quote_target(target, &error), SS_HOST);
    assert_contains(error.message, "libsgx-dcap-ql ");
    expect_no_quote("libsgx-dcap-ql ");
    expect_refusal("libsgx-dcap-quote-verify ", quote_of(sound_report()), STAND_IN_QUOTE_BYTES);
}

TEST(a_report_becomes_a_quote_that_the_library_verifies)
{
    struct policy policy = policy_of(BUILD_A SIGNER);
    uint8_t target[SGX_TARGET_INFO_BYTES], *quote;
    time_t before = time(NULL);
    size_t size;

    assert_ok(quote_target(target, &error));
    assert_true(target[0] == STAND_IN_TARGET_BYTE && target[sizeof target - 1] == STAND_IN_TARGET_BYTE);
    assert_ok(quote_create(sound_report().bytes, &quote, &size, &error));
    assert_ok(quote_check(&policy, quote, size, expected_data, &error));
    assert_int_equal(verifying->verifications, 1);
    assert_memory_equal(verifying->verified, quote, size);
    assert_in_range(verifying->verified_at, before, time(NULL));
    free(quote);
}

TEST(a_failure_to_quote_says_what_to_do)
{
    uint8_t target[SGX_TARGET_INFO_BYTES];

    quoting->target_error = 0xe035;
    assert_int_equal(quote_target(target, &error), SS_HOST);
    assert_contains(error.message, "sgx_prv");
    quoting->quote_error = 0xe015;
    expect_no_quote("DCAP error 0xe015");
    quoting->quote_size = QUOTE_BYTES_MAX + 1;
    expect_no_quote("32769 bytes");
    quoting->size_error = 0xe011;
    expect_no_quote("sgx_default_qcnl.conf");
}

TEST(the_librarys_word_is_heeded)
{
    static const struct {
        uint32_t error, result, expired;
        const char *reason;
    } answers[] = {
        { 0, 0, 1, "expired" },
        { 0, 0xa002, 0, "OutOfDate" },
        { 0, 0xa004, 0, "not genuine" },
        { 0xe031, 0xa005, 0, "revoked" },
        { 0xe01f, 0xa004, 1, "not genuine" },
        { 0xe022, 0, 0, "DCAP error 0xe022" },
        { 0xe00e, 0xa006, 1, "libsgx-dcap-default-qpl" },
        { 0xe040, 0xa006, 1, "sgx_default_qcnl.conf" },
        { 0xe047, 0xa006, 1, "knows the server's processor" },
    };

    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        verifying->verify_error = answers[i].error;
        verifying->result = answers[i].result;
        verifying->expired = answers[i].expired;
        expect_refusal(answers[i].reason, quote_of(sound_report()), STAND_IN_QUOTE_BYTES);
    }
}

TEST(a_genuine_quote_must_still_meet_the_policy)
{
    struct report report = sound_report();

    report.bytes[MRENCLAVE] = 0;
    expect_refusal("MRENCLAVE", quote_of(report), STAND_IN_QUOTE_BYTES);
    report.bytes[REPORTDATA] = 0;
    expect_refusal("another key", quote_of(report), STAND_IN_QUOTE_BYTES);
}

TEST(what_is_no_quote_never_reaches_the_library)
{
    expect_refusal("offers no quote", quote_of(sound_report()), 0);
    expect_refusal("malformed", quote_of(sound_report()), STAND_IN_QUOTE_BYTES - 1);
    assert_int_equal(verifying->verifications, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_library_is_named_by_its_package),
        cmocka_unit_test_setup(a_report_becomes_a_quote_that_the_library_verifies, use_stand_ins),
        cmocka_unit_test_setup(a_failure_to_quote_says_what_to_do, use_stand_ins),
        cmocka_unit_test_setup(the_librarys_word_is_heeded, use_stand_ins),
        cmocka_unit_test_setup(a_genuine_quote_must_still_meet_the_policy, use_stand_ins),
        cmocka_unit_test_setup(what_is_no_quote_never_reaches_the_library, use_stand_ins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
