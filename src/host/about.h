/* about.h (untrusted): what this build is, and what it protects. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

const char *backend_name(void);
/* One sentence, which claims no more than is in force. */
const char *backend_protection(void);
/* The product image's MRENCLAVE and MRSIGNER in hexadecimal, and whether it can be debugged. */
struct image_identity {
    const char *measurement, *signer;
    const char *openssl; /* the version inside it */
    bool debug;
};

/* NULL for the software back end. */
const struct image_identity *backend_identity(void);
bool backend_needs_sgx(void);

void print_version(FILE *out);
