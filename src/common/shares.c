#include "common/shares.h"

#include <string.h>

static uint8_t multiply(unsigned a, unsigned b)
{
    unsigned product = 0;

    for (int bit = 0; bit < 8; bit++, b >>= 1) {
        product ^= a & -(b & 1);
        a = a << 1 ^ (0x11b & -(a >> 7));
    }
    return (uint8_t)product;
}

/* Its 254th power. */
static uint8_t inverse(uint8_t a)
{
    uint8_t power = 1;

    for (int i = 0; i < 7; i++) {
        a = multiply(a, a);
        power = multiply(power, a);
    }
    return power;
}

bool share_make(struct share *share, const struct polynomial *polynomial, uint8_t threshold, uint8_t number)
{
    *share = (struct share){ threshold, .number = number };
    for (size_t degree = threshold; degree--;)
        for (size_t i = 0; i < SECRET_KEY_BYTES; i++)
            share->bytes[i] = multiply(share->bytes[i], number) ^ polynomial->coefficients[degree][i];
    return name_key(polynomial->coefficients[0], share->key_name);
}

/* Lagrange's formula, at zero. */
void shares_combine(const struct share *shares, size_t count, uint8_t key[SECRET_KEY_BYTES])
{
    memset(key, 0, SECRET_KEY_BYTES);
    for (const struct share *share = shares; share < shares + count; share++) {
        uint8_t weight = 1;

        for (const struct share *other = shares; other < shares + count; other++)
            if (other != share)
                weight = multiply(weight, multiply(other->number, inverse(other->number ^ share->number)));
        for (size_t i = 0; i < SECRET_KEY_BYTES; i++)
            key[i] ^= multiply(weight, share->bytes[i]);
    }
}
