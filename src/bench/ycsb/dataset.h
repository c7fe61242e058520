/* dataset.h (untrusted): keys, and what each must hold. A value is its key's number, its version, and random
 * bytes that those two choose. One client at a time may update a key, and any may read it meanwhile. */
#pragma once

#include "bench/ycsb/shelf.h"

enum {
    DATASET_VALUE_BYTES_MIN = 16
};

struct dataset {
    unsigned first, count; /* the keys' numbers */
    size_t size;           /* of a value */
    uint8_t *noise;
    _Atomic uint32_t *versions; /* as the store has acknowledged them */
};

struct dataset_key {
    char text[24];
};

/* `user` and up to 19 digits. `index` is below the count. */
struct dataset_key dataset_key(const struct dataset *dataset, unsigned index);

/* Set the first three, and zero the rest. It puts every key's first value. Free it after a failure too. */
ss_status dataset_load(struct dataset *dataset, struct shelf *shelf, struct ss_error *error);
void dataset_free(struct dataset *dataset);

/* These two store how long the shelf's call took. */

/* `buffer` has room for a value. */
ss_status dataset_update(struct dataset *dataset, struct shelf *shelf, unsigned index, uint8_t *buffer,
                         double *seconds, struct ss_error *error);
/* Fails unless every byte is of a version that the key had during the call. */
ss_status dataset_read(const struct dataset *dataset, struct shelf *shelf, unsigned index, double *seconds,
                       struct ss_error *error);
