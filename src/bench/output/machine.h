/* machine.h (untrusted): what a benchmark ran on. Its texts are printable ASCII, and none names the host. */
#pragma once

#include <stdint.h>

struct machine {
    char processor[64], os[64], kernel[136];
    unsigned cores; /* that this process may use */
    uint64_t memory_bytes;
    char summary[320]; /* all of it, for people */
};

void machine_probe(struct machine *machine);
