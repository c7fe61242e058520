/* processor.h (untrusted): what CPUID says of this machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct processor {
    char name[49];
    bool aes_ni;     /* with carry-less multiplication, which GCM also needs */
    bool sgx;        /* in the silicon */
    bool sgx1, sgx2; /* turned on */
    bool launch_control;
    uint64_t epc_bytes; /* 0 if there is no EPC */
};

struct cpuid_result {
    uint32_t eax, ebx, ecx, edx;
};

/* Gives zeroes for a leaf that the processor lacks. */
typedef struct cpuid_result cpuid_function(uint32_t leaf, uint32_t subleaf);

struct processor processor_probe(void);
struct processor processor_decode(cpuid_function *cpuid);
