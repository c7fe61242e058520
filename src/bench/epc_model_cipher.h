/* epc_model_cipher.h (untrusted): the AES-256-GCM work of the EPC model. It protects nothing, and its key is
 * zero. Its context is its own, so a fault may call it while the image is inside OpenSSL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    EPC_PAGE_BYTES = 4096
};

struct epc_seal {
    uint8_t nonce[12], tag[16];
};

bool epc_cipher_start(void);
bool epc_cipher_seal(uint8_t *page, struct epc_seal *seal);
/* `sealed` may be `page`. */
bool epc_cipher_unseal(uint8_t *page, const uint8_t *sealed, struct epc_seal seal);
