/* The bits are those of Intel's Software Developer's Manual, volume 2A, under CPUID. */
#include "host/processor.h"

#include <cpuid.h>
#include <string.h>

enum {
    LEAF_FEATURES = 1,
    LEAF_EXTENDED_FEATURES = 7,
    LEAF_SGX = 0x12,
    FIRST_EPC_SUBLEAF = 2,
    EPC_SECTIONS_MAX = 64,
    NAME_LEAVES = 3
};

static const uint32_t first_name_leaf = 0x80000002;

static bool has_bit(uint32_t word, unsigned bit)
{
    return word >> bit & 1;
}

/* A subleaf of type 1 is a section, whose size has bits 31:12 in ECX and bits 51:32 in EDX. */
static uint64_t sum_epc_sections(cpuid_function *cpuid)
{
    uint64_t bytes = 0;

    for (uint32_t i = 0; i < EPC_SECTIONS_MAX; i++) {
        struct cpuid_result section = cpuid(LEAF_SGX, FIRST_EPC_SUBLEAF + i);

        if ((section.eax & 0xf) != 1)
            break;
        bytes += (uint64_t)(section.edx & 0xfffff) << 32 | (section.ecx & 0xfffff000);
    }
    return bytes;
}

struct processor processor_decode(cpuid_function *cpuid)
{
    uint32_t features = cpuid(LEAF_FEATURES, 0).ecx;
    struct cpuid_result extended = cpuid(LEAF_EXTENDED_FEATURES, 0);
    struct processor processor = { .aes_ni = has_bit(features, 25) && has_bit(features, 1),
                                   .sgx = has_bit(extended.ebx, 2),
                                   .launch_control = has_bit(extended.ecx, 30) };

    for (uint32_t i = 0; i < NAME_LEAVES; i++) {
        struct cpuid_result part = cpuid(first_name_leaf + i, 0);

        memcpy(processor.name + i * sizeof part, &part, sizeof part);
    }
    if (processor.sgx) {
        uint32_t generations = cpuid(LEAF_SGX, 0).eax;

        processor.sgx1 = has_bit(generations, 0);
        processor.sgx2 = has_bit(generations, 1);
        processor.epc_bytes = processor.sgx1 ? sum_epc_sections(cpuid) : 0;
    }
    return processor;
}

static struct cpuid_result real_cpuid(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid_result result = { 0 };

    __get_cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
    return result;
}

struct processor processor_probe(void)
{
    return processor_decode(real_cpuid);
}
