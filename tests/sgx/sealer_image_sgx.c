#include "platform/backend.h"
#include "sealer_t.h"

enum {
    SECRET_BYTES = 32
};

uint32_t ecall_seal(const uint8_t *plain, uint8_t *sealed)
{
    return seal_to_platform(plain, SECRET_BYTES, sealed);
}

uint32_t ecall_unseal(const uint8_t *sealed, uint8_t *plain)
{
    return unseal_from_platform(sealed, SECRET_BYTES, plain);
}
