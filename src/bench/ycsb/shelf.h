/* shelf.h (untrusted): a connection to any of the key-value stores that are compared. A call is one request
 * and its reply. */
#pragma once

#include "bench/ycsb/ycsb.h"
#include "client/kv.h"

struct shelf {
    /* As client_kv_get. */
    ss_status (*get)(struct shelf *shelf, const char *key, struct kv_value *value, struct ss_error *error);
    ss_status (*put)(struct shelf *shelf, const char *key, const void *value, size_t size,
                     struct ss_error *error);
    /* Around the first puts of values of this size. Both are NULL if the store needs neither. */
    ss_status (*begin_load)(struct shelf *shelf, size_t size, struct ss_error *error);
    ss_status (*end_load)(struct shelf *shelf, struct ss_error *error);
    void (*close)(struct shelf *shelf);
};

/* Redis takes no URL. */
ss_status shelf_open(enum ycsb_engine engine, const char *url, struct shelf **shelf, struct ss_error *error);
/* A row of sqlshield_stats, for a shelf of sqlshield. */
ss_status shelf_read_stat(struct shelf *shelf, const char *name, uint64_t *value, struct ss_error *error);
