/* self_test.h (both sides): what ecall_self_test finds to work inside the enclave. */
#pragma once

enum self_test {
    WORKS_RANDOMNESS = 1 << 0,
    WORKS_AES_NI = 1 << 1, /* OpenSSL uses the processor's AES and carry-less multiplication */
    WORKS_SEALING = 1 << 2,
    WORKS_REPORTS = 1 << 3,
};
