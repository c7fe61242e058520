/* redis.h (untrusted): a shelf of the Redis server that listens with TLS on 127.0.0.1 and REDIS_PORT, shows
 * the certificate in the file REDIS_CERTIFICATE, and takes REDIS_PASSWORD if that is set. */
#pragma once

#include "bench/ycsb/dataset.h"

enum {
    REDIS_VERSION_BYTES = 16
};

ss_status redis_shelf_open(struct shelf **shelf, struct ss_error *error);
/* Refuses a server that holds any key, which the suite might overwrite. */
ss_status redis_inspect(char version[REDIS_VERSION_BYTES], struct ss_error *error);
/* Deletes its keys. */
ss_status redis_remove(const struct dataset *dataset, struct ss_error *error);
