/* nonces.h: watches every encryption, by way of --wrap=EVP_EncryptInit_ex2, for a key and nonce used twice.
 */
#pragma once

#include <stdint.h>

struct nonce_count {
    uint64_t used, repeated;
};

struct nonce_count nonce_count(void);
/* For when no key that has been used so far will be used again. */
void nonces_forget(void);
