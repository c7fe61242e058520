/* Reading the EPC from CPUID, on constructed answers, and the warm store that follows from it. */
#include "common/settings.h"
#include "host/sgx_support.h"
#include "platform/epc.h"
#include "support/testing.h"

static struct cpuid_result extended_features, sgx_leaves[5];

static struct cpuid_result fake_cpuid(uint32_t leaf, uint32_t subleaf)
{
    if (leaf == 0x12 && subleaf < COUNT_OF(sgx_leaves))
        return sgx_leaves[subleaf];
    return leaf == 7 ? extended_features : (struct cpuid_result){ 0 };
}

static const char *problem(void)
{
    struct processor processor = processor_decode(fake_cpuid);

    return sgx_processor_problem(&processor) ? sgx_processor_problem(&processor)->cause : "";
}

TEST(each_step_towards_sgx_is_told_apart)
{
    sgx_leaves[2] = (struct cpuid_result){ .eax = 0x70200001, .ecx = 0x05d80001 };
    assert_contains(problem(), "has no SGX");
    assert_int_equal(processor_decode(fake_cpuid).epc_bytes, 0);
    extended_features.ebx = 1 << 2;
    assert_contains(problem(), "turned off");
    sgx_leaves[0].eax = 1;
    assert_contains(problem(), "Launch Control");
    extended_features.ecx = 1 << 30;
    assert_string_equal(problem(), "");
    assert_int_equal(processor_decode(fake_cpuid).epc_bytes, 93 * MIB + 512 * KIB);

    sgx_leaves[3] = (struct cpuid_result){ .eax = 1, .ecx = 2, .edx = 0x10 };
    assert_int_equal(processor_decode(fake_cpuid).epc_bytes, 64 * GIB + 93 * MIB + 512 * KIB);
    assert_contains(sgx_driver_problem("/dev/null/none")->cause, "there is no");
    assert_null(sgx_driver_problem("/dev/null"));
}

TEST(the_default_warm_store_leaves_the_epc_room_for_the_rest)
{
    struct enclave_facts hardware = { .lives_in_epc = true, .code_bytes = 7 * MIB, .heap_bytes = 16 * GIB };

    assert_int_equal(default_warm_size(hardware, 92 * MIB), 60 * MIB);
    assert_int_equal(default_warm_size(hardware, 512 * GIB), 256 * MIB);
    assert_int_equal(default_warm_size(hardware, 16 * MIB), WARM_SIZE_MIN);
    hardware.heap_bytes = 256 * MIB;
    assert_int_equal(default_warm_size(hardware, 512 * GIB), 85 * MIB);
    assert_int_equal(default_warm_size((struct enclave_facts){ 0 }, 32 * MIB), 80 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_towards_sgx_is_told_apart),
        cmocka_unit_test(the_default_warm_store_leaves_the_epc_room_for_the_rest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
