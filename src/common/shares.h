/* shares.h (both sides): Shamir's secret sharing of a key, byte by byte in AES's field. No step branches on a
 * secret. */
#pragma once

#include "common/secret.h"

enum {
    THRESHOLD_MIN = 2,
    THRESHOLD_MAX = 16,
    SHARES_MAX = 255
};

struct share {
    uint8_t threshold;
    uint8_t number; /* from 1 */
    uint8_t key_name[KEY_NAME_BYTES];
    uint8_t bytes[SECRET_KEY_BYTES];
};

/* The first coefficient is the key, and all are random. */
struct polynomial {
    uint8_t coefficients[THRESHOLD_MAX][SECRET_KEY_BYTES];
};

/* False if memory runs out. */
bool share_make(struct share *share, const struct polynomial *polynomial, uint8_t threshold, uint8_t number);
/* Their numbers must differ. With too few, the result says nothing about the key. */
void shares_combine(const struct share *shares, size_t count, uint8_t key[SECRET_KEY_BYTES]);
