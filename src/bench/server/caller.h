/* caller.h (untrusted): a connection to any of the servers that are compared. */
#pragma once

#include <stdint.h>

#include "common/status.h"

#define LOOKUP_TABLE "sqlshield_bench"

/* The row of key k holds k in decimal, led by zeroes. */
enum {
    VALUE_BYTES = 100
};

struct caller {
    ss_status (*run)(struct caller *caller, const char *sql, struct ss_error *error);
    /* Fills LOOKUP_TABLE, with keys from 1. */
    ss_status (*load)(struct caller *caller, unsigned rows, struct ss_error *error);
    /* One prepared select. `*value` lasts until the next call, and is "" if there is no such row. */
    ss_status (*look_up)(struct caller *caller, uint32_t key, const char **value, struct ss_error *error);
    void (*close)(struct caller *caller);
};

typedef ss_status caller_opener(const char *url, struct caller **caller, struct ss_error *error);

caller_opener caller_open_sqlshield, caller_open_native;
/* A caller of sqlshield whose look-up also adds 1 to the row's column n, in a commit of its own. */
caller_opener caller_open_writer;
/* Of sqlshield. NULL stands for the home's identity, and for the usual select. */
ss_status caller_open_as(const char *url, const char *identity_path, const char *lookup_sql,
                         struct caller **caller, struct ss_error *error);
/* libpq's PG* variables say where the server is. It has to use TLS. */
caller_opener caller_open_postgres;
/* Of whatever a postgresql:// URL names; with NULL, as above. */
caller_opener caller_open_libpq;

/* Calls into and out of the enclave so far, for a caller of sqlshield. */
ss_status caller_count_transitions(struct caller *caller, uint64_t *count, struct ss_error *error);
/* For a caller of PostgreSQL. */
void caller_postgres_version(struct caller *caller, char *version, size_t capacity);
